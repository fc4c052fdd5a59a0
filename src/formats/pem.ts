import { decodeBase64 } from "./base64.ts";

export interface PemBlock {
  type: string;
  der: Buffer;
  /** Lines such as `Proc-Type: 4,ENCRYPTED`. */
  headers?: string[];
}

/** Every well-formed block. Text around and between the blocks is passed over. */
export function readPem(text: string): PemBlock[] {
  return text
    .split("-----BEGIN ")
    .slice(1)
    .flatMap((part) => {
      const [first = "", ...lines] = part.split("\n").map((line) => line.trimEnd());
      const end = lines.indexOf(`-----END ${first}`);
      if (!first.endsWith("-----") || end < 0) return [];
      const inside = lines.slice(0, end);
      const headers = inside.filter((line) => line.includes(":"));
      const der = decodeBase64(inside.slice(headers.length).join("").replace(/[ \t]/g, ""));
      return der ? [{ type: first.slice(0, -5), der, headers }] : [];
    });
}

export function writePem({ type, der, headers = [] }: PemBlock): string {
  const head = headers.length > 0 ? `${headers.join("\n")}\n\n` : "";
  return `-----BEGIN ${type}-----\n${head}${der.toString("base64").replace(/.{1,64}/g, "$&\n")}-----END ${type}-----\n`;
}

/** The blocks whose type matches, written cleanly. A paste may have indented them, or joined their lines. */
export const pastedPem = (text: string, type: RegExp): string[] =>
  readPem(text.replace(/[^\S\n]/g, " ").replace(/\s*(-----(BEGIN|END) [A-Z ]+-----)\s*/g, "\n$1\n"))
    .filter((block) => type.test(block.type))
    .map(writePem);
