import { Lexer } from "yaml";
import { bounded, hold } from "../budget/current.ts";
import { Problem } from "../problem.ts";

/** About what the YAML parser allocates for each scalar, bracket, comma, space or line end. */
const BYTES_PER_TOKEN = 256;
/** A text this short cannot be costly. */
const SHORT = 4096;

/** Runs a YAML parser over a tenant's text, if the reconcile can afford the memory and the time that it takes. */
export function parseYamlWithinBudget<T>(text: string, parse: (text: string) => T): T {
  if (text.length < SHORT) return parse(text);
  let held = 0;
  try {
    for (const token of new Lexer().lex(text)) {
      held += BYTES_PER_TOKEN + token.length;
      hold(BYTES_PER_TOKEN + token.length);
    }
    return bounded(() => parse(text));
  } catch (error) {
    throw error instanceof RangeError ? new Problem("InvalidValue", "the YAML is nested too deeply.") : error;
  } finally {
    hold(-held);
  }
}
