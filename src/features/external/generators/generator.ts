import type * as z from "zod";
import type { Connection } from "../../../remote/connection.ts";
import type { Values } from "../values/keys.ts";
import type { Issuer, LeaseRecorder } from "./lease.ts";

export interface Generated {
  values: Values;
  /** When the values stop working, in epoch milliseconds. */
  expires?: number | undefined;
  /** When the issuer changes the values by itself. Asking again before that gives the same ones. */
  changesAt?: number | undefined;
}

export interface GeneratorDefinition<Spec = unknown> {
  readonly kind: string;
  readonly plural: string;
  /** Its field under a ClusterGenerator's `spec.generator`. */
  readonly field: string;
  readonly schema: z.ZodType<Spec>;
  /** Whether each key stands alone, so that a new one can be made beside those that are kept. */
  readonly independentKeys?: boolean;
  /** Whether every run of one spec gives the same values. */
  readonly isConstant?: boolean;
  /** Whether running it has an effect outside the operator. Such a generator runs only when a value is due. */
  readonly issuesCredential?: boolean;
  /** The parts of the spec that say which credential is issued. When they change, the next sync gets a new one. */
  issuerOf?(spec: Spec): unknown[];
  /** What the spec asks for that we lack. */
  unsupported?(spec: Spec): string | undefined;
  usesOperatorIdentity?(spec: Spec): boolean;
  /** For a generator whose credentials can be revoked. Its `generate` must then tell the recorder of each. */
  issuer?(): Promise<Issuer>;
  generate(spec: Spec, connection: Connection, recorder?: LeaseRecorder): Promise<Generated>;
}
