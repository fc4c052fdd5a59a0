import { canonical, parseJson } from "../../../formats/json.ts";
import type { Values } from "../values/keys.ts";
import { payloadOf } from "./documents.ts";

/** As `payloadOf`, for a store where External Secrets Operator escapes `<`, `>` and `&` in a whole Secret's JSON. */
export function escapedPayloadOf(value: Buffer | Values): Buffer {
  const payload = payloadOf(value);
  const json = Buffer.isBuffer(value) ? undefined : parseJson(payload);
  return json ? Buffer.from(canonical(json, true)) : payload;
}
