import { createPrivateKey, type KeyObject } from "node:crypto";
import { readPem, type PemBlock } from "../../formats/pem.ts";
import { Fault } from "../error.ts";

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
