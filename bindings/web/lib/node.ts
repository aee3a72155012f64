// Node.js cannot fetch a file, so this entry reads the module itself.
import { readFile } from "node:fs/promises";

import { init as initWith } from "./module.js";

export * from "./index.js";

export const init: typeof initWith = async (module) =>
  initWith(module ?? (await readFile(new URL("../wasm/glimt_bg.wasm", import.meta.url))));
