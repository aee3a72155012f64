import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

/** The folder that `./dev test all` has installed the packages in. */
export const installed = process.env.GLIMT_INSTALLED;

export const manual = (language) =>
  [...fs.readFileSync(new URL("../../../docs/browser.md", import.meta.url), "utf8").matchAll(/```(\w+)\r?\n(.*?)```/gs)]
    .filter((block) => block[1] === language)
    .map((block) => block[2]);

/** Makes a file for SPARK with the command of the Python package. */
export function sparkFile(name) {
  fs.writeFileSync(path.join(installed, "plain.jsonc"), '{ "groups": [{ "name": "<b>old</b>", "color": "#0f0", "emitters": [{ "type": "random", "flow": 600 }] }] }');
  execFileSync(path.join(installed, "venv/bin/glimt"), ["convert", "plain.jsonc", name, "--to", "spark"], { cwd: installed, stdio: "ignore" });
  return fs.readFileSync(path.join(installed, name));
}
