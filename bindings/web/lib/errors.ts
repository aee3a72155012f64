interface Details {
  message: string;
  path: string;
  file: string | null;
  line: number | null;
  column: number | null;
}

/** A mistake in an effect, a scene or a call. */
export class GlimtError extends Error {
  override readonly name = "GlimtError";
  /** The value at fault, such as `groups/0/lifetime`. */
  readonly path: string;
  readonly file: string | null;
  /** Counted from 1, if it is in a text. */
  readonly line: number | null;
  readonly column: number | null;

  /** @internal */
  constructor(json: string) {
    const details = JSON.parse(json) as Details;
    super(details.message);
    ({ path: this.path, file: this.file, line: this.line, column: this.column } = details);
  }
}

/** Runs a call into the module, which throws its errors as JSON. */
export function checked<T>(call: () => T): T {
  try {
    return call();
  } catch (error) {
    throw typeof error === "string" ? new GlimtError(error) : error;
  }
}
