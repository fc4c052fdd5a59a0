import { isUtf8 } from "node:buffer";
import { readdir, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { parseEnvFile } from "../../manifests/env-file.ts";
import { InputError } from "../../manifests/error.ts";
import { readBytes, readSource } from "../../manifests/files.ts";
import { keyFault, MAX_SECRET_BYTES, sizeOf } from "../../manifests/secret.ts";
import { UsageError, warn } from "../terminal.ts";

export interface ValueFlags {
  fromLiteral?: string[];
  fromFile?: string[];
  fromEnvFile?: string[];
}

export const hasValueFlags = ({ fromLiteral, fromFile, fromEnvFile }: ValueFlags): boolean =>
  [fromLiteral, fromFile, fromEnvFile].some(Boolean);

/** Splits kubectl's `KEY=REST`. */
export function splitAssignment(text: string): [key: string | undefined, rest: string] {
  const equals = text.indexOf("=");
  return equals < 0 ? [undefined, text] : [text.slice(0, equals), text.slice(equals + 1)];
}

/** The values that `kubectl create secret generic` would take from the same flags. */
export async function readValueFlags({ fromLiteral = [], fromFile = [], fromEnvFile = [] }: ValueFlags) {
  const values = new Map<string, Buffer>();
  const add = (key: string, value: Buffer, file: string, line?: number): void => {
    const fault = keyFault(key) ?? (values.has(key) ? `the key ${key} is given twice` : undefined);
    if (fault) throw new InputError(file, line, fault);
    values.set(key, value);
  };
  for (const [key, text] of fromLiteral.map(splitAssignment)) {
    if (key === undefined) throw new UsageError("--from-literal takes KEY=VALUE");
    add(key, Buffer.from(text), "--from-literal");
  }
  for (const [key, path] of fromFile.map(splitAssignment)) {
    const files = key === undefined ? await filesIn(path) : [path];
    for (const file of files) add(key ?? basename(file), await readBytes(file), file);
  }
  for (const path of fromEnvFile) {
    for (const { key, value, line } of parseEnvFile(await readSource(path), process.env)) {
      add(key, value, path, line);
      if (/\s#/.test(value.toString()))
        warn(`${path}:${line}: as in kubectl, what follows # is part of the value of ${key}`);
      else if (/^(["']).*\1$/.test(value.toString()))
        warn(`${path}:${line}: as in kubectl, the quotes are part of the value of ${key}`);
      else if (/^\s|\s$/.test(value.toString()))
        warn(`${path}:${line}: the spaces around the value of ${key} are part of it`);
    }
  }
  return withinLimit(values);
}

async function filesIn(path: string): Promise<string[]> {
  if (!(await stat(path).catch(() => undefined))?.isDirectory()) return [path];
  const entries = await readdir(path, { withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map((entry) => join(path, entry.name));
}

export function withinLimit(values: Map<string, Buffer>): Map<string, Buffer> {
  if (sizeOf(values) > MAX_SECRET_BYTES) throw new Error("the values pass Kubernetes' limit of 1 MiB a Secret");
  return values;
}

/** Values are sealed byte for byte, so what a shell or an editor slipped in is pointed out, not removed. */
export function warnOfStrayBytes(what: string, value: Buffer): void {
  const head = value.toString("hex", 0, 4);
  if (/^(fffe..00|feff00|efbbbf)/.test(head)) {
    warn(
      `${what} starts with a byte order mark${head.startsWith("ef") ? "" : " and is UTF-16"}, and is sealed that way`,
    );
  } else if (isUtf8(value) && value.length > 0 && value.indexOf("\n") === value.length - 1) {
    warn(`${what} ends in a newline, which is sealed with it. If that is not meant, use printf or echo -n`);
  }
}
