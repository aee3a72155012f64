export { GlimtError } from "./errors.js";
export { examples, init, spritePicture } from "./module.js";
export { Player, type PlayerOptions } from "./player.js";
export { Scene, VERTEX_LAYOUT, quadIndices } from "./scene.js";
export type { Batch, Particles, Quads, SceneOptions, Source, Vector, View } from "./scene.js";
