import { createPrivateKey, type KeyObject } from "node:crypto";
import { Fault } from "../error.ts";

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
      const body = inside.slice(headers.length).join("").replace(/[ \t]/g, "");
      if (body.length % 4 !== 0 || !/^[A-Za-z\d+/]*={0,2}$/.test(body)) return [];
      return [{ type: first.slice(0, -5), der: Buffer.from(body, "base64"), headers }];
    });
}

export function writePem({ type, der, headers = [] }: PemBlock): string {
  const head = headers.length > 0 ? `${headers.join("\n")}\n\n` : "";
  return `-----BEGIN ${type}-----\n${head}${der.toString("base64").replace(/.{1,64}/g, "$&\n")}-----END ${type}-----\n`;
}

export function firstBlock(text: string): PemBlock {
  const [block] = readPem(text);
  if (!block) throw new Fault("the text holds no PEM block");
  return block;
}

/** Goes by the content, whatever the block's label says. */
export function privateKeyOf(der: Buffer): KeyObject {
  for (const type of ["pkcs8", "pkcs1", "sec1"] as const) {
    try {
      return createPrivateKey({ key: der, format: "der", type });
    } catch {
      continue;
    }
  }
  throw new Fault("the key is not an unencrypted PKCS#1, PKCS#8 or EC private key");
}

export const pkcs8Of = (key: KeyObject) => key.export({ type: "pkcs8", format: "der" });
