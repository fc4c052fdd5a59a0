import type { Job } from "../../../converge/controller.ts";
import type { ExternalSecretSpec } from "../api/external-secret.ts";
import type { Declared, SyncStatus } from "../api/resources.ts";
import type { Context } from "../context.ts";
import type { Created } from "./created.ts";
import type { Schedule } from "./schedule.ts";

export type ExternalSecret = Declared<SyncStatus & { binding?: { name?: string } }>;

/** One turn of work on one ExternalSecret. */
export interface Turn {
  context: Context;
  job: Job;
  object: ExternalSecret;
  spec: ExternalSecretSpec;
  schedule: Schedule;
  created: Created;
  now: number;
}
