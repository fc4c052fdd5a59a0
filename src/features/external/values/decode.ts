import { decodeBase64 } from "../../../formats/base64.ts";
import { Problem } from "../../../problem.ts";
import type { Decoding } from "../api/external-secret.ts";

export function decode(value: Buffer, strategy: Decoding = "None"): Buffer {
  if (strategy === "None") return value;
  const text = value.toString("latin1");
  if (strategy === "Auto") return decodeBase64(text) ?? decodeBase64(text, "url") ?? value;
  const decoded = decodeBase64(text, strategy === "Base64" ? "standard" : "url");
  if (decoded) return decoded;
  throw new Problem(
    "InvalidValue",
    `the value is not padded ${strategy}. Correct it, or change the decoding strategy.`,
  );
}
