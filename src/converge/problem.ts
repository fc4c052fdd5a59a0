import { ApiError, CredentialsError } from "../kube/errors.ts";
import { TemplateError } from "../template/error.ts";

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

/** Any failure as a Problem. The text of an error that is not known to be safe is left out. */
export function problemOf(error: unknown): Problem {
  if (error instanceof Problem) return error;
  if (error instanceof ApiError || error instanceof CredentialsError) return new Problem("ApiError", error.message);
  if (error instanceof TemplateError) return new Problem("TemplateError", error.message);
  const kind = error instanceof Error ? error.name : typeof error;
  return new Problem("InternalError", `internal error (${kind}). Please report it, with the operator's log.`);
}

/** Where an unexpected error came from, without its message. */
export function originOf(error: unknown): string | undefined {
  if (!(error instanceof Error) || error instanceof Problem || problemOf(error).reason !== "InternalError")
    return undefined;
  const frames = (error.stack ?? "").replace(error.message, "").split("\n");
  return frames
    .filter((line) => /^ {4}at /.test(line))
    .slice(0, 6)
    .map((line) => line.trim())
    .join(" ");
}
