import * as wasm from "../wasm/glimt.js";
import { GlimtError, checked } from "./errors.js";
import { memory } from "./module.js";

/** The text or the bytes of a file, or the data that it would have. */
export type Source = string | Uint8Array | ArrayBuffer | object;

export type Vector = readonly [number, number, number];

export interface SceneOptions {
  /** What errors call the source. A model or a drawing is known by its ending. */
  name?: string;
  /** The effects, models, drawings and textures that it names. */
  files?: Record<string, Source>;
  /** Decides every random draw. */
  seed?: number;
}

/** Copies of the columns of a group, in rising order of id. */
export interface Particles {
  count: number;
  id: Float64Array;
  /** Three numbers for each. */
  position: Float32Array;
  velocity: Float32Array;
  /** Four numbers for each: sRGB from 0 to 1, and straight opacity. */
  color: Float32Array;
  /** Multiplies the group's radius. */
  scale: Float32Array;
  /** In radians. */
  angle: Float32Array;
  age: Float32Array;
}

export interface View {
  eye: Vector;
  /** The way that the camera looks. */
  ahead: Vector;
  up?: Vector;
  /** The width of a pixel at one metre, for groups that are sized in pixels. */
  pixel?: number;
}

/** Quads that follow each other and have one picture and one blend. */
export interface Batch {
  group: string;
  first: number;
  count: number;
  /** Blend with ONE, ONE. Otherwise with ONE, ONE_MINUS_SRC_ALPHA. */
  additive: boolean;
  /** The name of its texture, or else null for `spritePicture(sprite)`. */
  texture: string | null;
  sprite: string;
}

export interface Quads {
  /** Four for each quad, as `VERTEX_LAYOUT` says. It is the engine's own memory, so use or copy it before any other call. */
  vertices: Float32Array;
  /** In the order in which to draw them. */
  batches: Batch[];
}

/** The numbers of a vertex, and where its parts start. The colour is linear light that is multiplied by its opacity. */
export const VERTEX_LAYOUT = { stride: 9, position: 0, uv: 3, color: 5 } as const;

/** The triangles of so many quads. */
export function quadIndices(quads: number): Uint32Array {
  const corners = [0, 1, 2, 2, 1, 3];
  return Uint32Array.from({ length: 6 * quads }, (_, index) => 4 * Math.floor(index / 6) + (corners[index % 6] ?? 0));
}

function toJson(value: unknown): string {
  return JSON.stringify(value ?? null, (_, inner: unknown) => {
    if (typeof inner === "number" && !Number.isFinite(inner)) throw new RangeError(`${String(inner)} is not a finite number`);
    return ArrayBuffer.isView(inner) ? Array.from(inner as Float64Array) : inner;
  });
}

function toBytes(source: Source): Uint8Array {
  if (source instanceof ArrayBuffer) return new Uint8Array(source);
  if (source instanceof Uint8Array) return source;
  return new TextEncoder().encode(typeof source === "string" ? source : toJson(source));
}

function inRange(number: number, name: string, most: number, isWhole = false): number {
  if (number >= 0 && number <= most && (!isWhole || Number.isInteger(number))) return number;
  throw new RangeError(`${name} must be a ${isWhole ? "whole " : ""}number from 0 to ${String(most)}, not ${String(number)}`);
}

const COLUMNS = ["id", "position", "velocity", "color", "scale", "angle", "age"];

/** A scene, or one effect by itself. A `node` is a name or a path, and can be left out if there is just one effect. */
export class Scene {
  /** @internal */
  readonly native: wasm.Scene;
  readonly #files: wasm.Files;
  readonly #name: string;

  constructor(source: Source, { name = "source", files = {}, seed = 0 }: SceneOptions = {}) {
    memory();
    [this.#files, this.#name] = [new wasm.Files(), name];
    this.#add(source, files);
    this.native = checked(() => new wasm.Scene(this.#files, name, inRange(seed, "seed", 2 ** 32 - 1, true)));
  }

  #add(source: Source, files: Record<string, Source>): void {
    for (const [name, file] of Object.entries({ ...files, [this.#name]: source })) this.#files.add(name, toBytes(file));
  }

  /** Changes it under its live particles. If the new source has a mistake, this throws and the last good one runs on. */
  update(source: Source, files: Record<string, Source> = {}): void {
    this.#add(source, files);
    checked(() => { this.native.update(this.#files); });
  }

  /** The files that it names and that are missing or broken, and what was left out of any. */
  get problems(): GlimtError[] {
    return this.native.problems().map((json) => new GlimtError(json as string));
  }

  /** Its data as the text of a Glimt file, whatever it was read from. */
  get text(): string {
    return checked(() => this.native.text());
  }

  /** The seconds that have passed. */
  get time(): number {
    return this.native.time();
  }

  /** The live particles in all groups. */
  get alive(): number {
    return this.native.alive();
  }

  /** Whether its effects have all ended. */
  get finished(): boolean {
    return this.native.is_finished();
  }

  /** A digest of every particle, which is the same on every machine for the same seed and calls. */
  get stateHash(): string {
    return this.native.state_hash();
  }

  /** Takes whole steps of every effect. */
  step(count = 1): void {
    this.native.step(inRange(count, "count", 2 ** 32 - 1, true));
  }

  /** Lets a frame's seconds pass, of which at most one counts. The frame rate changes no result. */
  advance(seconds: number): void {
    this.native.advance(Math.min(inRange(seconds, "seconds", Infinity), 1));
  }

  /** Goes to a time, forwards or back, with the particles of a fresh run. */
  seek(seconds: number): void {
    checked(() => { this.native.seek(inRange(seconds, "seconds", 3600)); });
  }

  restart(): void {
    this.native.restart();
  }

  /** Sets the field at a path, such as `groups/sparks/radius`. */
  set(path: string, value: unknown): void {
    checked(() => { this.native.set(path, toJson(value)); });
  }

  /** Gives a parameter a value until its effect is next edited. It compiles nothing, so it suits every frame. */
  setParameter(name: string, value: number | boolean | string | Vector, node?: string): void {
    checked(() => { this.native.set_parameter(node, name, toJson(value)); });
  }

  /** Moves a node, by default the first. Its effect emits along the way. */
  setPosition(position: Vector, node?: string): void {
    checked(() => { this.native.set_position(node, Float64Array.from(position)); });
  }

  /** The particles of the group with a name or an index. */
  particles(group: string | number = 0, node?: string): Particles {
    const columns = checked(() => this.native.columns(node, String(group), COLUMNS) as Float32Array[]);
    const particles = Object.fromEntries(COLUMNS.map((name, index) => [name, columns[index]]));
    return { ...particles, count: columns[0]?.length ?? 0 } as unknown as Particles;
  }

  /** All sprites, points, lines, trails and ribbons as quads, for a renderer of your own. It needs no WebGPU. */
  quads({ eye, ahead, up = [0, 1, 0], pixel = 0.001 }: View): Quads {
    const json = checked(() => this.native.quads(Float64Array.from(eye), Float64Array.from(ahead), Float64Array.from(up), pixel));
    const vertices = new Float32Array(memory().buffer, this.native.vertex_address(), this.native.vertex_numbers());
    return { vertices, batches: JSON.parse(json) as Batch[] };
  }

  /** Gives its memory back now, rather than whenever it is collected. */
  free(): void {
    this.native.free();
    this.#files.free();
  }
}
