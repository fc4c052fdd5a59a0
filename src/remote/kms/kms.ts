import { Problem } from "../../problem.ts";

export const KMS_TIMEOUT_MS = 10_000;

/** Binds a wrapped key to its purpose: unwrapping needs the same pairs. */
export type KmsContext = Record<string, string>;

/** The same bytes for the same pairs, in whatever order. */
export const contextBytes = (context: KmsContext): Buffer =>
  Buffer.from(JSON.stringify(Object.entries(context).sort()));

/** One key of a key service, under one identity. A fault of the service or the credentials rejects with a Problem. */
export interface Kms {
  wrap(key: Buffer, context?: KmsContext): Promise<Buffer>;
  /** Resolves with nothing if the service says that this key did not wrap it. */
  unwrap(wrapped: Buffer, context?: KmsContext): Promise<Buffer | undefined>;
  /** Has the service make the key and wrap it in one call, which is a different right from `wrap`. */
  generate?(bytes: number): Promise<{ key: Buffer; wrapped: Buffer }>;
  /** The PEM of an asymmetric key. */
  publicKey?: (() => Promise<string>) | undefined;
}

/** Only a bare code is taken from a service's reply, since its text may quote the request. */
export function kmsProblem(call: string, code: unknown, cure: string): Problem {
  const word = typeof code === "string" && /^\w{1,60}$/.test(code) ? code : "no usable reply";
  return new Problem("KmsError", `${call} failed (${word}). ${cure}`);
}
