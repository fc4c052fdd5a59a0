import { realpathSync } from "node:fs";
import { isSea } from "node:sea";

/** The path of the running Sealwright: the binary, or the bundle's script. */
export const ownPath = (): string => (isSea() ? process.execPath : realpathSync(process.argv[1] ?? ""));

/** The file to execute and its arguments, to run a built Sealwright of either form. */
export const commandFor = (path: string, ...args: string[]): [file: string, args: string[]] =>
  path.endsWith(".js") ? [process.execPath, [path, ...args]] : [path, args];
