import { Problem } from "../../../converge/problem.ts";
import type { Decoding } from "../api/external-secret.ts";

const alphabets = { Base64: /^[A-Za-z0-9+/]*={0,2}$/, Base64URL: /^[\w-]*={0,2}$/ };

function fromBase64(value: Buffer, alphabet: RegExp): Buffer | undefined {
  const text = value.toString("latin1").replace(/[\r\n]/g, "");
  return text.length % 4 === 0 && alphabet.test(text) ? Buffer.from(text, "base64") : undefined;
}

export function decode(value: Buffer, strategy: Decoding = "None"): Buffer {
  if (strategy === "None") return value;
  if (strategy === "Auto")
    return fromBase64(value, alphabets.Base64) ?? fromBase64(value, alphabets.Base64URL) ?? value;
  const decoded = fromBase64(value, alphabets[strategy]);
  if (decoded) return decoded;
  throw new Problem(
    "InvalidValue",
    `the value is not padded ${strategy}. Correct it, or change the decoding strategy.`,
  );
}
