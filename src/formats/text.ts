/** "1 file", "2 files". */
export const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? "" : "s"}`;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Control characters, line separators, and the marks that reorder a line. */
export const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** Any text as one line that cannot steer a terminal. The CLI's `print` and the log apply it, so their callers need not. */
export const plain = (text: string): string => text.replace(UNPRINTABLE, " ");

/** An error that is printed on several lines. Any other is printed on one, since it may quote someone else's text. */
export class MultilineError extends Error {
  constructor(readonly lines: string[]) {
    super(lines.join("\n"));
  }
}
