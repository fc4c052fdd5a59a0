/** A template that cannot be parsed or rendered. The message names the entry, place and function, never a value. */
export class TemplateError extends Error {
  override readonly name = "TemplateError";
}

/**
 * What went wrong inside the engine, in fixed text and names. `render` adds the entry and turns `at`, a byte offset in
 * the source, into a line and column. Functions leave `at` out; the evaluator knows where they were called.
 */
export class Fault extends Error {
  constructor(
    message: string,
    readonly at?: number,
  ) {
    super(message);
  }
}
