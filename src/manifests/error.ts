/** A file that cannot be read, or cannot be used as it is. The cause never quotes a value. */
export class InputError extends Error {
  override readonly name = "InputError";

  constructor(
    readonly file: string,
    readonly line: number | undefined,
    readonly reason: string,
  ) {
    super(`${file}${line === undefined ? "" : `:${line}`}: ${reason}`);
  }
}
