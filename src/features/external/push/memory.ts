import type { Job } from "../../../converge/controller.ts";
import type { Reason } from "../../../problem.ts";
import type { PushSecretSpec } from "../api/push-secret.ts";
import type { Generated } from "../generators/generator.ts";
import type { Schedule } from "../sync/schedule.ts";
import type { PushSecret } from "./ledger.ts";
import type { PushSession } from "./session.ts";

/** What is remembered of one PushSecret between reconciles. */
export interface Memory {
  uid: string | undefined;
  /** The inputs of the last push that succeeded. */
  pushed?: string | undefined;
  /** Generated values that have yet to reach every store. A retry must not make others. */
  pending?: (Generated & { generator: string; renewAt: number }) | undefined;
  /** The spec of the last push that succeeded. */
  spec?: PushSecretSpec | undefined;
  /** Where the generator's credential came from at the last push that succeeded, and where it comes from now. */
  issuer?: string | undefined;
  nextIssuer?: string | undefined;
  /** When a store was last changed. */
  wroteAt?: number;
  /** Whether the push that is being tried was called for just after the last one. */
  echo?: boolean;
  /** The `force-sync` annotation that was last acted on. It stays on the object, and later edits are not requests. */
  answered?: string;
  renewAt: number;
  /** Why the last reconcile failed. */
  failure?: Reason | undefined;
  /** What the fields above become once the status has been written. */
  next?: Partial<Memory> | undefined;
}

export interface PushContext {
  job: Job;
  object: PushSecret;
  spec: PushSecretSpec;
  session: PushSession;
  memory: Memory;
  schedule: Schedule;
}
