import type { Job } from "../../../converge/controller.ts";
import type { ExternalSecretSpec } from "../api/external-secret.ts";
import type { Declared, SyncStatus } from "../api/resources.ts";
import type { Context } from "../context.ts";
import type { Created } from "./created.ts";
import type { Schedule } from "./schedule.ts";

export type ExternalSecret = Declared<SyncStatus & { binding?: { name?: string } }>;

/** One reconcile of one ExternalSecret. */
export interface SyncContext {
  context: Context;
  job: Job;
  object: ExternalSecret;
  spec: ExternalSecretSpec;
  schedule: Schedule;
  created: Created;
  now: number;
}

/** Whether edits of the Secret stand until the next refresh, as they do for a Secret that was handed over for good. */
export const isHandedOver = ({ spec, schedule }: SyncContext): boolean =>
  spec.target.creationPolicy === "Orphan" && schedule.policy === "once";
