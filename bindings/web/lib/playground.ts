// The script of playground/index.html.
import { GlimtError, Player, Scene, examples, init } from "./index.js";

function element<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (found instanceof type) return found;
  throw new Error(`the page has no ${id}`);
}

const [choice, editor] = [element("example", HTMLSelectElement), element("text", HTMLTextAreaElement)];
const [messages, count] = [element("messages", HTMLUListElement), element("count", HTMLOutputElement)];
const [pause, picker] = [element("pause", HTMLButtonElement), element("file", HTMLInputElement)];

/** Typing must have paused for this many milliseconds before the text is read. */
const TYPING = 200;

/** What is in the editor, and the other files that have been dropped. */
let name = "";
const files: Record<string, Uint8Array> = {};
/** What has been typed stays with its name, so that choosing another loses nothing. */
const texts = new Map<string, string>();
let scene: Scene | undefined;
let player: Player | undefined;
let notice = "";

function goTo(line: number, column: number): void {
  const before = editor.value.split("\n").slice(0, line - 1);
  const place = before.reduce((length, text) => length + text.length + 1, column - 1);
  // Browsers scroll to a caret when it gets the focus, but not to a selection.
  editor.blur();
  editor.setSelectionRange(place, place);
  editor.focus();
  editor.setSelectionRange(place, place + 1);
}

function tell(problem: unknown, isError = false): void {
  const item = document.createElement("li");
  item.textContent = problem instanceof Error ? problem.message : String(problem);
  item.className = isError ? "error" : "warning";
  if (problem instanceof GlimtError && problem.line !== null && problem.file === name) {
    const { line, column } = problem;
    item.classList.add("placed");
    item.addEventListener("click", () => { goTo(line, column ?? 1); });
  }
  messages.append(item);
}

/** Shows why something fails, or else what is wrong with the scene after it. */
function attempt(action: () => void): void {
  messages.replaceChildren();
  if (notice) tell(notice);
  try {
    action();
    scene?.problems.forEach((problem) => { tell(problem); });
  } catch (error) {
    tell(error, true);
  }
}

function play(next: Scene): void {
  if (player) player.scene = next;
  scene?.free();
  scene = next;
}

function show(file: string): void {
  [name, choice.value, editor.value, editor.scrollTop] = [file, file, texts.get(file) ?? "", 0];
  play(new Scene(editor.value, { name, files }));
}

function reload(): void {
  texts.set(name, editor.value);
  attempt(() => {
    try {
      scene?.update(editor.value, files);
    } catch {
      // An effect may have become a scene. Any other mistake is thrown again here.
      play(new Scene(editor.value, { name, files }));
    }
  });
}

function offer(file: string, text: string): void {
  if (!texts.has(file)) choice.add(new Option(file.replace(/\.jsonc$/, "").replaceAll("_", " "), file));
  texts.set(file, text);
}

async function open(dropped: File[]): Promise<void> {
  for (const file of dropped) files[file.name] = new Uint8Array(await file.arrayBuffer());
  const main = dropped.find((file) => /\.(jsonc?|xml|spk|spark)$/i.test(file.name))?.name;
  const bytes = main === undefined ? undefined : files[main];
  if (main === undefined || bytes === undefined) {
    reload();
    return;
  }
  attempt(() => {
    const isText = /\.jsonc?$/i.test(main);
    const read = isText ? undefined : new Scene(bytes, { name: main, files });
    read?.problems.forEach((problem) => { tell(problem); });
    const file = isText ? main : `${main}.jsonc`;
    offer(file, read?.text ?? new TextDecoder().decode(bytes));
    read?.free();
    show(file);
  });
}

await init();
for (const [example, text] of Object.entries(examples())) offer(`${example}.jsonc`, text);
attempt(() => { show(choice.value); });

let timer: ReturnType<typeof setTimeout> | undefined;
editor.addEventListener("input", () => {
  clearTimeout(timer);
  texts.set(name, editor.value);
  timer = setTimeout(reload, TYPING);
});
choice.addEventListener("change", () => { attempt(() => { show(choice.value); }); });
picker.addEventListener("change", () => void open([...(picker.files ?? [])]));
addEventListener("dragover", (event) => { event.preventDefault(); });
addEventListener("drop", (event) => {
  event.preventDefault();
  void open([...(event.dataTransfer?.files ?? [])]);
});
element("restart", HTMLButtonElement).addEventListener("click", () => scene?.restart());
element("frame", HTMLButtonElement).addEventListener("click", () => player?.frame());
element("save", HTMLButtonElement).addEventListener("click", () => {
  const link = Object.assign(document.createElement("a"), { download: name, href: URL.createObjectURL(new Blob([editor.value])) });
  link.click();
  URL.revokeObjectURL(link.href);
});
pause.addEventListener("click", () => {
  if (!player) return;
  player.paused = !player.paused;
  pause.textContent = player.paused ? "Play" : "Pause";
});
setInterval(() => {
  count.value = `${(scene?.alive ?? 0).toLocaleString("en")} particles at ${(scene?.time ?? 0).toFixed(1)} s`;
}, 200);

try {
  const first = scene ?? new Scene({ nodes: [] });
  player = await Player.create(element("view", HTMLCanvasElement), first, { onWarning: tell });
  if (scene && scene !== first) player.scene = scene;
} catch (error) {
  notice = `Nothing can be drawn, since ${error instanceof Error ? error.message : String(error)}. Files are still checked.`;
  tell(notice);
}
