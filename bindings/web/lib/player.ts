import * as wasm from "../wasm/glimt.js";
import { memory } from "./module.js";
import type { Scene } from "./scene.js";

export interface PlayerOptions {
  /** Dragging orbits, dragging with Shift or the right button pans, and the wheel zooms. It is on by default. */
  controls?: boolean;
  /** Told what cannot be drawn as it should, and why drawing has stopped. By default that goes to the console. */
  onWarning?: (message: string) => void;
}

/** One frame plays at most this many seconds, so that a heavy effect slows down rather than the page. */
const LONGEST_FRAME = 0.1;

/** Plays a scene on a canvas through WebGPU. The canvas is kept as sharp as the size that its style gives it. */
export class Player {
  paused = false;
  /** An effect that has finished starts again. */
  loop = true;
  /** How many frames have been drawn. */
  frames = 0;
  #scene: Scene;
  readonly #native: wasm.Canvas;
  readonly #canvas: HTMLCanvasElement;
  readonly #warn: (message: string) => void;
  readonly #stopped = new AbortController();
  #lastFrame: number | undefined;

  /** Fails where there is no WebGPU. */
  static async create(canvas: HTMLCanvasElement, scene: Scene, options: PlayerOptions = {}): Promise<Player> {
    memory();
    if (!("gpu" in navigator)) throw new Error("this browser has no WebGPU, or the page is not from https or localhost");
    return new Player(await wasm.Canvas.open(canvas), canvas, scene, options);
  }

  private constructor(native: wasm.Canvas, canvas: HTMLCanvasElement, scene: Scene, options: PlayerOptions) {
    [this.#native, this.#canvas, this.#scene, this.#warn] = [native, canvas, scene, options.onWarning ?? console.warn];
    this.frame();
    if (options.controls ?? true) this.#listen();
    requestAnimationFrame(this.#draw);
  }

  get scene(): Scene {
    return this.#scene;
  }

  set scene(scene: Scene) {
    this.#scene = scene;
    this.frame();
  }

  /** Goes back to the scene's own camera, or to one that shows it all. */
  frame(): void {
    this.#native.frame(this.#scene.native, ...this.#size());
  }

  /** Stops for good. The scene is still yours. */
  stop(): void {
    if (!this.#stopped.signal.aborted) this.#native.free();
    this.#stopped.abort();
  }

  #size(): [number, number] {
    return [this.#canvas.clientWidth, this.#canvas.clientHeight];
  }

  #listen(): void {
    const [canvas, options] = [this.#canvas, { signal: this.#stopped.signal, passive: false }];
    const drag = (event: PointerEvent) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      this.#native.drag(...this.#size(), event.movementX, event.movementY, event.shiftKey || event.buttons > 1);
    };
    const zoom = (event: WheelEvent) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      this.#native.zoom(...this.#size(), event.offsetX, event.offsetY, Math.exp(pixels / 700));
    };
    canvas.style.touchAction = "none";
    canvas.addEventListener("pointerdown", (event) => { canvas.setPointerCapture(event.pointerId); }, options);
    canvas.addEventListener("pointermove", drag, options);
    canvas.addEventListener("wheel", zoom, options);
    canvas.addEventListener("contextmenu", (event) => { event.preventDefault(); }, options);
  }

  /** Its size in pixels. A canvas without a style takes its size from those, and would grow in every frame. */
  #resize(): [number, number] {
    const [canvas, [width, height]] = [this.#canvas, this.#size()];
    const pixels: [number, number] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
    if (width > 0 && height > 0 && (canvas.width !== pixels[0] || canvas.height !== pixels[1])) {
      [canvas.width, canvas.height] = pixels;
      if (canvas.clientWidth !== width) canvas.style.width = `${String(width)}px`;
      if (canvas.clientHeight !== height) canvas.style.height = `${String(height)}px`;
    }
    return pixels;
  }

  readonly #draw = (now: number): void => {
    if (this.#stopped.signal.aborted) return;
    const seconds = Math.min((now - (this.#lastFrame ?? now)) / 1000, LONGEST_FRAME);
    this.#lastFrame = now;
    try {
      if (this.loop && !this.paused && this.#scene.finished) this.#scene.restart();
      if (!this.paused) this.#scene.advance(seconds);
      for (const warning of this.#native.draw(this.#scene.native, ...this.#resize())) this.#warn(warning);
      this.frames += 1;
      requestAnimationFrame(this.#draw);
    } catch (error) {
      this.#warn(`Drawing has stopped: ${String(error)}`);
    }
  };
}
