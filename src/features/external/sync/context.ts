import type { Job } from "../../../converge/controller.ts";
import { rotateOf } from "../api/annotations.ts";
import type { ExternalSecretSpec } from "../api/external-secret.ts";
import type { Declared, SyncStatus } from "../api/resources.ts";
import type { Context } from "../context.ts";
import type { Custody } from "../leases/custody.ts";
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
  custody: Custody;
  now: number;
}

/** Whether `sealwright rotate` has asked for new values since these were noted. */
export const isAskedToRotate = ({ object }: SyncContext, { rotated }: { rotated?: string | undefined }): boolean =>
  ![undefined, rotated].includes(rotateOf(object));

/** Whether edits of the Secret stand until the next refresh, as they do for a Secret that was handed over for good. */
export const isHandedOver = ({ spec, schedule }: SyncContext): boolean =>
  spec.target.creationPolicy === "Orphan" && schedule.policy === "once";
