// Every line that a command shows passes through this file, which cleans it: names and messages come from tenants.
import { randomUUID } from "node:crypto";
import { fstatSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { stripVTControlCharacters, styleText as styleForStream } from "node:util";
import { messageOf, MultilineError, plain, UNPRINTABLE } from "../formats/text.ts";
import { fileError } from "../manifests/files.ts";

export const EXIT = { ok: 0, failed: 1, usage: 2 } as const;

/** The name of the file or link by which the program was started. */
export const programName = basename(process.argv[1] ?? "").replace(/\.(js|exe)$/i, "");

export const asKubeseal = programName === "kubeseal";

/** Flags or arguments that do not make sense together. */
export class UsageError extends Error {}

const ESCAPE = "\x1b";
/** Stands for the escape character of our own colours until a line has been cleaned. No other text can hold it. */
const OWN_ESCAPE = `<${randomUUID()}>`;

/** Colours text for `print` or `note`. Node's own function would not do, since they remove its codes. */
export function styleText(
  format: Parameters<typeof styleForStream>[0],
  text: string,
  stream: NodeJS.WriteStream = process.stdout,
): string {
  const [open = "", close = ""] = styleForStream(format, "|", { stream }).replaceAll(ESCAPE, OWN_ESCAPE).split("|");
  return open + text + close;
}

/** One line as it is written. It may begin with a line break, which leaves an empty line above it. */
const cleaned = (line: string): string =>
  line.startsWith("\n") ? `\n${cleaned(line.replace(/^\n+/, ""))}` : plain(line).replaceAll(OWN_ESCAPE, ESCAPE);

/** How many characters a text has once it is printed. */
export const widthOf = (text = ""): number => stripVTControlCharacters(cleaned(text)).length;

const STATE_COLOURS = { Ready: "green", Pending: "yellow", Paused: "yellow", Failed: "red", Unknown: "dim" } as const;

export const styleState = (state: keyof typeof STATE_COLOURS): string => styleText(STATE_COLOURS[state], state);

const STDOUT = "standard output";

/** Writes to stdout with no cleaning, and throws if that is a file that does not take it all. */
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

/** Lines of the command's result, on stdout. */
export function printLines(lines: string[]): void {
  clearProgress();
  printText(lines.map((line) => `${cleaned(line)}\n`).join(""));
}

export const print = (line = ""): void => printLines([line]);

/** Writes secrets or keys to stdout. Unlike a report, they are lost if the reader of a pipe leaves early. */
export const printData = (content: string | Uint8Array): Promise<void> =>
  new Promise((resolve, reject) =>
    printText(content, (error) => (error ? reject(fileError(STDOUT, error)) : resolve())),
  );

/** A line about the work, on stderr, so that it stays out of a pipe. */
export function note(line: string): void {
  clearProgress();
  process.stderr.write(`${cleaned(line)}\n`);
}

export function warn(message: string): void {
  note(`${styleText("yellow", "warning:", process.stderr)} ${message}`);
}

/** Reports an error, and sets the exit status. */
export function fail(error: unknown): void {
  const [first = "", ...rest] = error instanceof MultilineError ? error.lines : [messageOf(error)];
  note(`${styleText("red", "error:", process.stderr)} ${first}`);
  rest.forEach(note);
  process.exitCode = error instanceof UsageError ? EXIT.usage : EXIT.failed;
}

const PROGRESS_MS = { terminal: 100, log: 2000 };
const progress = { shownAt: -Infinity, isOnScreen: false };

/** Says how far the work is: at a terminal on a line that the next output replaces, and in a log every so often. */
export function showProgress(line: string): void {
  const { isTTY } = process.stderr;
  const isDue = Date.now() - progress.shownAt >= (isTTY ? PROGRESS_MS.terminal : PROGRESS_MS.log);
  if (!isDue && (!isTTY || progress.isOnScreen)) return;
  clearProgress();
  process.stderr.write(cleaned(line) + (isTTY ? "" : "\n"));
  Object.assign(progress, { shownAt: Date.now(), isOnScreen: isTTY });
}

function clearProgress(): void {
  if (progress.isOnScreen) process.stderr.write(`\r${ESCAPE}[K`);
  progress.isOnScreen = false;
}

/** Prints columns as kubectl does. */
export function printTable(header: string[], rows: string[][]): void {
  const table = [header, ...rows];
  const widths = header.map((_, column) => table.reduce((most, row) => Math.max(most, widthOf(row[column])), 0));
  const padded = (cell: string, column: number): string => cell + " ".repeat((widths[column] ?? 0) - widthOf(cell));
  printLines(table.map((row) => row.map(padded).join("   ").trimEnd()));
}

/** What would steer a terminal is escaped and not removed, so a reader of the JSON gets the text whole. */
export function printJson(value: unknown): void {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const lines = JSON.stringify(value, undefined, 2).split("\n");
  printLines(lines.map((line) => line.replace(UNPRINTABLE, escape)));
}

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
