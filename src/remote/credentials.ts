import { Problem } from "../problem.ts";
import type { Access } from "./connection.ts";
import type { SecretKeyRef } from "./references.ts";

/** A token or an ID from a Secret, without the line end that `echo` or an editor has added. */
export async function credential(access: Access, ref: SecretKeyRef = {}, defaultKey?: string): Promise<string> {
  const text = (await access.secret(ref, defaultKey)).toString().trim();
  if (text) return text;
  throw new Problem("InvalidSpec", `the key "${ref.key || defaultKey || ""}" of Secret "${ref.name ?? ""}" is empty.`);
}
