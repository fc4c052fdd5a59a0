/**
 * A failure that is safe to show. Its message reaches status, Events and logs, so it is built from fixed text and
 * names, never from a value or from what a parser or a server said. It gives the cause and the cure.
 */
export class Problem extends Error {
  override readonly name = "Problem";

  /** @param reason one CamelCase word for the kind of failure, as a condition's `reason`. */
  constructor(
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }
}
