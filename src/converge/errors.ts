import { ApiError, CredentialsError } from "../kube/errors.ts";
import { Problem } from "../problem.ts";
import { TemplateError } from "../template/error.ts";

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
