import load, * as wasm from "../wasm/glimt.js";
import { checked } from "./errors.js";

let loading: Promise<wasm.InitOutput> | undefined;
let loaded: wasm.InitOutput | undefined;

/** Loads the engine, which must come first. By default its `.wasm` file is fetched from beside the package's scripts. */
export async function init(module?: wasm.InitInput): Promise<void> {
  loading ??= load(module === undefined ? undefined : { module_or_path: module });
  try {
    loaded = await loading;
  } finally {
    loading = undefined;
  }
}

export function memory(): WebAssembly.Memory {
  if (!loaded) throw new Error("call `await init()` first");
  return loaded.memory;
}

/** The text of each example, by its name. */
export function examples(): Record<string, string> {
  memory();
  return JSON.parse(wasm.examples()) as Record<string, string>;
}

/** A built-in sprite, from its top left, as RGBA in linear light that is multiplied by its opacity. */
export function spritePicture(sprite: string): { side: number; pixels: Float32Array } {
  memory();
  const pixels = checked(() => wasm.paint(sprite));
  return { side: Math.sqrt(pixels.length / 4), pixels };
}
