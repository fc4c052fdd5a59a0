import { createInterface } from "node:readline";
import { Writable } from "node:stream";

/** Asks for one line at the terminal, and does not show what is typed. */
export function askHidden(question: string): Promise<string> {
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  const reader = createInterface({ input: process.stdin, output: nowhere, terminal: true, historySize: 0 });
  process.stderr.write(question);
  const lines: string[] = [];
  return new Promise((resolve, reject) => {
    reader.on("line", (line) => {
      // The rest of a paste arrives in the same chunk, so it is seen before this runs.
      if (lines.push(line) === 1) setImmediate(() => reader.close());
    });
    reader.on("SIGINT", () => reader.close());
    reader.on("close", () => {
      process.stderr.write("\n");
      const [line] = lines;
      if (line === undefined) reject(new Error("cancelled; nothing was changed"));
      else if (lines.length > 1 || reader.line)
        reject(new Error("the prompt takes one line. Use --from-file for more"));
      else resolve(line);
    });
  });
}

/** Asks at the terminal. Anything but yes is no. */
export function confirm(question: string): Promise<boolean> {
  const reader = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve) => {
    reader.on("SIGINT", () => reader.close()).on("close", () => resolve(false));
    reader.question(`${question} [y/N] `, (answer) => {
      resolve(/^y(es)?$/i.test(answer.trim()));
      reader.close();
    });
  });
}
