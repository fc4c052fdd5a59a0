/** A template that cannot be parsed or rendered. The message names the entry, place and function, never a value. */
export class TemplateError extends Error {
  override readonly name = "TemplateError";
}
