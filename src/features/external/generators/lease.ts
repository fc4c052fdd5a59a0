// What an issuer needs in order to renew or revoke a credential later, when its generator may be gone.
import * as z from "zod";
import type { Environment } from "../../../remote/connection.ts";

const term = z.object({
  /** In epoch milliseconds. */
  ends: z.number(),
  /** How long it was granted for. */
  ms: z.number(),
  /** False once it has reached its maximum. */
  renewable: z.boolean(),
});

export const leaseSchema = z.object({
  /** Only its issuer reads it. It holds tokens. */
  handle: z.unknown(),
  /** False for an answer with no lease, such as a static role's password. */
  revocable: z.boolean(),
  credential: term.optional(),
  /** The login that the credential ends with. */
  login: term.optional(),
});

export type Term = z.infer<typeof term>;
export type Lease = z.infer<typeof leaseSchema>;

/** Given to a generator whose credential will be renewed or revoked. */
export interface LeaseRecorder {
  /** Call it before asking for the credential, if there is already a way to revoke it. It resolves once that is stored. */
  before(lease: Lease): Promise<void>;
  /** Call it as soon as the issuer has answered, even if the answer is then refused. */
  after(lease: Lease): void;
}

/** Each method throws a Problem for a failure, and may be repeated. */
export interface Issuer {
  /** A credential that has already ended is no failure. */
  revoke: (lease: Lease, environment: Environment) => Promise<void>;
  /** Resolves with the new terms, or with nothing if the issuer says that the credential is gone. */
  renew?: (lease: Lease, environment: Environment) => Promise<Lease | undefined>;
  /** When it ends, if the issuer says that it still works. */
  laterEnd?: (lease: Lease, environment: Environment) => Promise<number | undefined>;
  /** True only if the issuer says so. */
  isGone?: (lease: Lease, environment: Environment) => Promise<boolean>;
}
