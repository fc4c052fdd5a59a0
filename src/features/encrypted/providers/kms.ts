import { Problem } from "../../../converge/problem.ts";

export const KMS_TIMEOUT_MS = 10_000;

/** One key of a key service, under one identity. A fault of the service or the credentials rejects with a Problem. */
export interface Kms {
  /** What the inner layer is bound to. */
  readonly context: Buffer;
  /** @param publicKey the config's `status.publicKey`, for a key that has one. */
  newDataKey(publicKey: string | undefined): Promise<{ key: Buffer; wrapped: Buffer }>;
  /** Nothing, if the service says that this key did not wrap it. */
  unwrap(wrapped: Buffer): Promise<Buffer | undefined>;
  /** The PEM of an asymmetric key. */
  publicKey?: (() => Promise<string>) | undefined;
}

/** Only a bare code is taken from a service's reply, since its text may quote the request. */
export function kmsProblem(call: string, code: unknown, cure: string): Problem {
  const word = typeof code === "string" && /^\w{1,60}$/.test(code) ? code : "no usable reply";
  return new Problem("KmsError", `${call} failed (${word}). ${cure}`);
}
