// The installed package, without WebGPU.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import { installed, manual, sparkFile } from "./support.js";

const { GlimtError, Scene, examples, init, quadIndices, spritePicture } = await import(pathToFileURL(`${installed}/node_modules/glimt/dist/node.js`));
assert.throws(() => new Scene({}), /init/);
await init();

const near = (numbers, expected) => assert.ok(expected.every((number, index) => Math.abs(numbers[index] - number) < 1e-3), String(numbers));
const thrown = { groups: [{ name: "ball", lifetime: 9, radius: 0.5, emitters: [{ type: "straight", speed: "push", bursts: [{}] }] }], parameters: { push: 1 } };

test("every example runs", () => {
  for (const [name, text] of Object.entries(examples())) {
    const scene = new Scene(text);
    scene.step(10);
    assert.deepEqual(scene.problems, [], name);
    assert.ok(scene.alive > 0 || ["gearbox", "fireworks"].includes(name), name);
    scene.free();
  }
});

test("columns and quads are where the particle is", () => {
  const scene = new Scene(thrown);
  scene.setParameter("push", 3);
  scene.step(60);
  const { count, position, velocity } = scene.particles("ball");
  near([count, ...position, ...velocity], [1, 0, 3, 0, 0, 3, 0]);
  const { vertices, batches } = scene.quads({ eye: [0, 0, 9], ahead: [0, 0, -1] });
  // Drawing is one step behind.
  near(vertices, [-0.5, 2.45, 0, 0, 1, 1, 1, 1, 1, 0.5, 2.45]);
  assert.deepEqual(batches, [{ group: "ball", first: 0, count: 1, additive: true, sprite: "glow", texture: null }]);
  assert.deepEqual([[...quadIndices(2).slice(6)], spritePicture("smoke").side], [[4, 5, 6, 6, 5, 7], 512]);
});

test("an update keeps the particles, and a mistake keeps the last good version", () => {
  const scene = new Scene(examples().sparks, { name: "mine.jsonc" });
  scene.step(30);
  const hash = scene.stateHash;
  assert.throws(() => scene.update('{\n  "grups": [] }'), { name: "GlimtError", file: "mine.jsonc", line: 2, column: 3 });
  scene.update(examples().sparks.replace("1200", "0"));
  assert.equal(scene.stateHash, hash);
  scene.step(140);
  assert.ok(scene.alive === 0 && scene.text.includes('"flow": 0'));
  assert.throws(() => scene.set("groups/0/radius", NaN), RangeError);
  assert.throws(() => scene.step(-1), RangeError);
  assert.throws(() => scene.particles("sprks"), GlimtError);
});

test("it reads SPARK's files, and the files that a scene names", () => {
  const files = { "fx/old.spk": sparkFile("old.spk") };
  const scene = new Scene({ nodes: [{ effect: { file: "fx/old.spk" } }, { mesh: { type: "mesh", file: "absent.obj" } }] }, { files });
  scene.advance(0.5);
  assert.ok(scene.alive > 250 && scene.problems.length === 1 && scene.problems[0].message.includes("absent.obj"));
});

test("the manual's code for three.js runs, and the types hold", () => {
  fs.symlinkSync(fileURLToPath(new URL("../node_modules/three", import.meta.url)), `${installed}/node_modules/three`, "junction");
  const said = execFileSync("node", ["--input-type=module", "-e", `${manual("js")[0]}; frame(0.5); console.log(geometry.attributes.position.count)`], { cwd: installed });
  assert.equal(Number(said), 600);
  fs.writeFileSync(`${installed}/typed.mts`, 'import { Scene } from "glimt";\nexport const x: Float32Array = new Scene({}).particles().position;');
  const tsc = fileURLToPath(new URL("../node_modules/typescript/bin/tsc", import.meta.url));
  execFileSync("node", [tsc, "--noEmit", "--strict", "--module", "nodenext", "typed.mts"], { cwd: installed, stdio: "inherit" });
});
