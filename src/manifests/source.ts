import { isUtf8 } from "node:buffer";
import { InputError } from "./error.ts";

type Encoding = "utf-8" | "utf-16le" | "utf-16be";

const BOM = "\ufeff";

/** The text of a file, with all that is needed to write it back in the form that it was saved in. */
export class Source {
  /** Without a byte order mark; line ends are as they were saved. */
  readonly text: string;
  readonly #encoding: Encoding;
  readonly #mark: string;
  #lineStarts: number[] | undefined;

  constructor(
    readonly name: string,
    bytes: Uint8Array,
  ) {
    const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#encoding = detectEncoding(name, buffer);
    const text = decode(name, buffer, this.#encoding);
    this.#mark = text.startsWith(BOM) ? BOM : "";
    this.text = text.slice(this.#mark.length);
  }

  /** The line end that the file uses. */
  get newline(): string {
    return /\r\n|\r|\n/.exec(this.text)?.[0] ?? "\n";
  }

  /** The text with Unix line ends. */
  get normalized(): string {
    return this.text.replace(/\r\n?/g, "\n");
  }

  encode(text: string): Buffer {
    if (this.#encoding === "utf-8") return Buffer.from(this.#mark + text);
    const bytes = Buffer.from(this.#mark + text, "utf16le");
    return this.#encoding === "utf-16le" ? bytes : bytes.swap16();
  }

  /** The line, counted from 1, that holds an offset into `text`. */
  lineAt(offset: number): number {
    this.#lineStarts ??= Array.from(this.text.matchAll(/\r\n|\r|\n/g), (match) => match.index + match[0].length);
    let [low, high] = [0, this.#lineStarts.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#lineStarts[middle] ?? 0) <= offset) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  }

  errorAt(offset: number, reason: string): InputError {
    return new InputError(this.name, this.lineAt(offset), reason);
  }
}

/** Every format that we read starts with ASCII, so a zero among the first two bytes gives away UTF-16 with no mark. */
function detectEncoding(name: string, bytes: Buffer): Encoding {
  const head = bytes.toString("hex", 0, 4);
  if (/^(0000|..000000|fffe0000)/.test(head))
    throw new InputError(name, 1, "this is UTF-32 or binary. Save it as UTF-8.");
  if (/^(fffe|..00)/.test(head)) return "utf-16le";
  return /^(feff|00..)/.test(head) ? "utf-16be" : "utf-8";
}

function decode(name: string, bytes: Buffer, encoding: Encoding): string {
  if (encoding === "utf-8" && !isUtf8(bytes)) {
    const lines = bytes.toString("latin1").split("\n");
    const line = lines.findIndex((text) => !isUtf8(Buffer.from(text, "latin1"))) + 1;
    throw new InputError(
      name,
      line,
      "this line is not UTF-8; it may be in a Windows code page. Save the file as UTF-8.",
    );
  }
  try {
    return new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new InputError(name, undefined, "this is UTF-16 that is cut short or mixed with another encoding");
  }
}
