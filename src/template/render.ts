import { TemplateError } from "./error.ts";

export { TemplateError };

export interface TemplateOptions {
  /** The entry that holds the template, for errors. */
  name: string;
  /** "sealed" prints `<no value>` for an absent key. "external" fails on it, and adds External Secrets' functions. */
  dialect: "sealed" | "external";
  /** Overrides the dialect's rule for an absent key: a rewrite's transform is "external" but not strict. */
  strict?: boolean;
  /** In place of `{{` and `}}`. */
  delimiters?: { left: string; right: string };
}

export interface Rendered {
  output: Buffer;
  /** Keys that the template read and the data lacks. */
  missingKeys: string[];
}

/** Renders a Go template over a flat map of byte strings. Rejects with a TemplateError. */
export function render(
  _source: string | Uint8Array,
  _data: ReadonlyMap<string, Uint8Array>,
  options: TemplateOptions,
): Promise<Rendered> {
  return Promise.reject(new TemplateError(`template ${options.name}: templates are not available in this build`));
}

/** Parses a template without running it. Throws a TemplateError for bad syntax or an unknown function. */
export function checkTemplate(_source: string | Uint8Array, options: TemplateOptions): void {
  throw new TemplateError(`template ${options.name}: templates are not available in this build`);
}
