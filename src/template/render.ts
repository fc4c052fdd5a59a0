import { currentBudget, hold, pace } from "../budget/current.ts";
import { Problem } from "../problem.ts";
import { Fault, TemplateError } from "./error.ts";
import { Evaluation } from "./evaluate.ts";
import { dialects, whyUnknown } from "./functions/dialects.ts";
import { encode, fromBuffer, runeCount, toBuffer } from "./go/runes.ts";
import { limits, Usage } from "./limits.ts";
import { keysReadBy } from "./syntax/fields.ts";
import { checkCalls, fieldsReadBy, type FieldRead } from "./syntax/lint.ts";
import { parse } from "./syntax/parser.ts";
import type { Templates } from "./syntax/tree.ts";
import { Dict } from "./values.ts";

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
  /** What the output follows from besides the data. */
  uses: { chance: boolean; clock: boolean };
}

const RANDOM = /^(rand[A-Z].*|uuidv4|shuffle|bcrypt|htpasswd|encryptAES|.*To(Pkcs|PKCS)12(Pass)?)$/;

type Data = ReadonlyMap<string, Uint8Array | ReadonlyMap<string, Uint8Array>>;

function dictOf(data: Data): Dict {
  const entries = new Map(
    Array.from(data, ([key, value]) => [encode(key), value instanceof Uint8Array ? fromBuffer(value) : dictOf(value)]),
  );
  const isFlat = [...entries.values()].every((value) => typeof value === "string");
  return new Dict(entries, isFlat ? "map[string]string" : "map[string]interface {}");
}

/** Renders a Go template over a map of byte strings, or of such maps. Rejects with a TemplateError. */
export async function render(source: string | Uint8Array, data: Data, options: TemplateOptions): Promise<Rendered> {
  const text = bytesOf(source);
  const usage = new Usage();
  try {
    // The parsed form of a template can be many times the size of its text.
    usage.hold(Math.min(text.length, limits.sourceBytes) * 8);
    await usage.offTheClock(pace);
    const evaluation = new Evaluation(
      parseSource(text, options),
      dialects[options.dialect],
      dictOf(data),
      options.strict ?? options.dialect === "external",
      usage,
    );
    const output = toBuffer(await evaluation.run(encode(options.name)));
    usage.release();
    hold(output.length);
    const used = [...evaluation.functionsUsed];
    const uses = {
      chance: used.some((name) => RANDOM.test(name)),
      clock: used.includes("now") || used.includes("ago"),
    };
    return { output, missingKeys: [...evaluation.missingKeys], uses };
  } catch (error) {
    throw located(error, text, options);
  }
}

/**
 * Parses a template without running it, and returns the keys that it names as fields. Throws a TemplateError for bad
 * syntax, an unknown function or a wrong count of arguments.
 */
export function checkTemplate(source: string | Uint8Array, options: TemplateOptions): FieldRead[] {
  const text = bytesOf(source);
  try {
    const templates = parseSource(text, options);
    checkCalls(templates, dialects[options.dialect]);
    return fieldsReadBy(templates.get(encode(options.name)) ?? []);
  } catch (error) {
    throw located(error, text, options);
  }
}

/** The keys of the data that a template may read, or "all". Throws a TemplateError if it does not parse. */
export function keysRead(source: string | Uint8Array, options: TemplateOptions): string[] | "all" {
  const text = bytesOf(source);
  try {
    return keysReadBy(parseSource(text, options));
  } catch (error) {
    throw located(error, text, options);
  }
}

const bytesOf = (source: string | Uint8Array) => (typeof source === "string" ? encode(source) : fromBuffer(source));

function parseSource(text: string, { name, dialect, delimiters }: TemplateOptions): Templates {
  if (text.length > limits.sourceBytes)
    throw new Fault(`went over the limit of ${limits.sourceBytes >> 20} MiB of source`);
  currentBudget()?.checkStep();
  return parse(encode(name), text, {
    delimiters: { left: encode(delimiters?.left || "{{"), right: encode(delimiters?.right || "}}") },
    whyUnknown: (func) => whyUnknown(func, dialect),
  });
}

function located(error: unknown, text: string, { name }: TemplateOptions): Error {
  if (error instanceof Problem) return error;
  if (!(error instanceof Fault)) return new TemplateError(`template ${name}: it could not be rendered`);
  const lines = text.slice(0, error.at ?? 0).split("\n");
  const column = runeCount(lines.at(-1) ?? "") + 1;
  return new TemplateError(`template ${name}, line ${lines.length}, column ${column}: ${error.message}`);
}
