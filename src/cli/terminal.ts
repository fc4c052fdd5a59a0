import { fstatSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { stripVTControlCharacters, styleText } from "node:util";
import { messageOf } from "../formats/text.ts";
import { fileError } from "../manifests/files.ts";

export const EXIT = { ok: 0, failed: 1, usage: 2 } as const;

/** Whether the program was started through a link named kubeseal. */
export const asKubeseal = basename(process.argv[1] ?? "") === "kubeseal";

/** Flags or arguments that do not make sense together. */
export class UsageError extends Error {}

const STATE_COLOURS = { Ready: "green", Pending: "yellow", Paused: "yellow", Failed: "red", Unknown: "dim" } as const;

export const styleState = (state: keyof typeof STATE_COLOURS): string => styleText(STATE_COLOURS[state], state);

const STDOUT = "standard output";

/** Writes to stdout, and throws if that is a file that does not take it all. */
export function printText(content: string | Uint8Array, done?: (error?: Error | null) => void): void {
  if (!fstatSync(1).isFile()) return void process.stdout.write(content, done);
  try {
    // Node's stream for a file drops the rest of a short write, as on a disk that fills up.
    writeFileSync(1, content);
  } catch (error) {
    throw fileError(STDOUT, error);
  }
  done?.();
}

/** A line of the command's result, on stdout. */
export const print = (line = ""): void => printText(`${line}\n`);

/** Writes secrets or keys to stdout. Unlike a report, they are lost if the reader of a pipe leaves early. */
export const printData = (content: string | Uint8Array): Promise<void> =>
  new Promise((resolve, reject) =>
    printText(content, (error) => (error ? reject(fileError(STDOUT, error)) : resolve())),
  );

/** A line about the work, on stderr, so that it stays out of a pipe. */
export function note(line: string): void {
  process.stderr.write(`${line}\n`);
}

export function warn(message: string): void {
  note(`${styleText("yellow", "warning:", { stream: process.stderr })} ${message}`);
}

/** Reports an error, and sets the exit status. */
export function fail(error: unknown): void {
  note(`${styleText("red", "error:", { stream: process.stderr })} ${messageOf(error)}`);
  process.exitCode = error instanceof UsageError ? EXIT.usage : EXIT.failed;
}

/** Prints columns as kubectl does. */
export function printTable(header: string[], rows: string[][]): void {
  const width = (cell = ""): number => stripVTControlCharacters(cell).length;
  const widths = header.map((title, column) =>
    rows.reduce((most, row) => Math.max(most, width(row[column])), title.length),
  );
  for (const row of [header, ...rows]) {
    print(
      row
        .map((cell, column) => cell + " ".repeat((widths[column] ?? 0) - width(cell)))
        .join("   ")
        .trimEnd(),
    );
  }
}

export const printJson = (value: unknown): void => print(JSON.stringify(value, undefined, 2));

/** How long ago, in the largest unit that says enough. */
export function age(time: number, now = Date.now()): string {
  const seconds = Math.max(0, (now - time) / 1000);
  const units = [
    ["d", 86_400],
    ["h", 3600],
    ["m", 60],
  ] as const;
  const [unit, size] = units.find(([, length]) => seconds >= 2 * length) ?? ["s", 1];
  return `${Math.floor(seconds / size)}${unit}`;
}

/** The closing section of a command's help. */
export const examples = (...lines: string[]): string => `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;
