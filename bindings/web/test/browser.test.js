// The installed package in headless Chromium. Screenshots go to GLIMT_SCREENSHOTS, if that is set.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { after, test } from "node:test";

import { chromium } from "playwright-core";
import { PNG } from "pngjs";

import { installed, manual, sparkFile } from "./support.js";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };
const server = http.createServer((request, response) => {
  const file = path.join(installed, new URL(request.url, "http://localhost").pathname);
  fs.readFile(file, (error, bytes) => response.writeHead(error ? 404 : 200, { "content-type": TYPES[path.extname(file)] ?? "text/plain" }).end(bytes));
});
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim(),
  args: "--enable-unsafe-webgpu --enable-features=Vulkan --use-vulkan=swiftshader --use-angle=swiftshader --use-webgpu-adapter=swiftshader --enable-unsafe-swiftshader".split(" "),
});
after(() => Promise.all([browser.close(), server.close()]));

const PLAYGROUND = "node_modules/glimt/playground/index.html";

async function open(file, before = () => {}) {
  const [page, complaints] = [await browser.newPage({ viewport: { width: 1000, height: 480 } }), []];
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => ["error", "warning"].includes(message.type()) && !/favicon|404/.test(message.text()) && complaints.push(message.text()));
  await page.addInitScript(before);
  await page.goto(`http://127.0.0.1:${server.address().port}/${file}`);
  return [page, complaints];
}

/** Waits until the canvas has some pixels of a colour. */
async function shows([page, complaints], name, isWanted) {
  for (const start = Date.now(); ; await page.waitForTimeout(200)) {
    const { data } = PNG.sync.read(await page.screenshot({ clip: await page.locator("canvas").boundingBox() }));
    const count = Array.from({ length: data.length / 4 }, (_, pixel) => data.subarray(4 * pixel, 4 * pixel + 3)).filter(isWanted).length;
    assert.deepEqual(complaints, [], name);
    if (count > 150) break;
    assert.ok(Date.now() - start < 120_000, `${name} never showed: ${await page.locator("body").innerText()}`);
  }
  if (process.env.GLIMT_SCREENSHOTS) await page.screenshot({ path: path.join(process.env.GLIMT_SCREENSHOTS, `${name}.png`) });
}

const isOrange = ([red, , blue]) => red > 150 && red > blue + 60;
const isGreen = ([red, green, blue]) => green > 100 && green > red + 30 && green > blue + 30;

test("the manual's page plays", async () => {
  fs.writeFileSync(path.join(installed, "page.html"), manual("html")[0]);
  const opened = await open("page.html");
  await shows(opened, "manual", isOrange);
  await opened[0].close();
});

test("the playground reloads as one types, points at mistakes, and takes a SPARK file", async () => {
  const opened = await open(PLAYGROUND);
  const [page] = opened;
  await shows(opened, "sparks", isOrange);
  const text = await page.inputValue("#text");
  await page.fill("#text", text.replace("#ffc864", "#2050ff").replace("#ff280000", "#0020ff"));
  await shows(opened, "typed", ([red, , blue]) => blue > 150 && blue > red + 60);
  await page.fill("#text", text.replace('"lifetime"', '"lifetme"'));
  await page.click("li.error:has-text('did you mean')");
  assert.equal(await page.$eval("#text", (editor) => editor.selectionStart), text.indexOf('"lifetime"'));
  await shows(opened, "mistake", ([red, , blue]) => blue > 150 && blue > red + 60);

  await page.evaluate((bytes) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], "<i>old.xml"));
    dispatchEvent(new DragEvent("drop", { dataTransfer }));
  }, [...sparkFile("old.xml")]);
  await shows(opened, "dropped", isGreen);
  assert.ok((await page.inputValue("#text")).includes("<b>old</b>") && (await page.locator("b, i").count()) === 0);

  // Between them, these have meshes, shadows, lit smoke, outlines and trails.
  for (const [example, isWanted] of [["gearbox", isOrange], ["campfire", isGreen], ["portal", ([, green, blue]) => blue > 200 && green < 120]]) {
    await page.selectOption("#example", `${example}.jsonc`);
    await shows(opened, example, isWanted);
  }
  await page.close();
});

test("without WebGPU it says so, and still checks files", async () => {
  const [page, complaints] = await open(PLAYGROUND, () => delete Navigator.prototype.gpu);
  await page.waitForSelector("li:has-text('no WebGPU')");
  await page.fill("#text", "{ oops");
  await page.waitForSelector("li.error:has-text('sparks.jsonc:1')");
  assert.deepEqual(complaints, []);
});
