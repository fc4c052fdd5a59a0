import { InputError } from "./error.ts";
import { keyFault } from "./secret.ts";
import type { Source } from "./source.ts";

export interface EnvEntry {
  key: string;
  value: Buffer;
  line: number;
}

/**
 * Reads `KEY=value` lines as `kubectl create secret --from-env-file` does: all that follows `=` is the value, quotes
 * included, and a bare `KEY` takes its value from the environment.
 */
export function parseEnvFile(source: Source, environment: NodeJS.ProcessEnv): EnvEntry[] {
  return source.normalized.split("\n").flatMap((whole, index) => {
    const text = whole.trimStart();
    if (text === "" || text.startsWith("#")) return [];
    const line = index + 1;
    const equals = text.indexOf("=");
    const key = (equals < 0 ? text : text.slice(0, equals)).replace(/^export +/, "");
    const fault = keyFault(key);
    if (fault) throw new InputError(source.name, line, `expected KEY=value, where ${fault}`);
    const inherited = Object.hasOwn(environment, key) ? environment[key] : undefined;
    const value = equals < 0 ? inherited : text.slice(equals + 1);
    if (value === undefined)
      throw new InputError(source.name, line, "the line has no =, and names no variable that is set");
    return [{ key, value: Buffer.from(value), line }];
  });
}
