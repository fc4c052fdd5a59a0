import * as z from "zod";
import { parseDuration } from "../../../formats/duration.ts";
import type { KubeObject } from "../../../kube/objects.ts";
import { Problem } from "../../../problem.ts";
import { annotation, RENEW, REVOKE, REVOKE_GRACE } from "../api/annotations.ts";

export const settingsSchema = z.object({ revoke: z.boolean(), renew: z.boolean(), graceMs: z.number() });

/** What an ExternalSecret's annotations ask to be done with its credentials. */
export type LeaseSettings = z.infer<typeof settingsSchema>;

/** Throws for a malformed annotation: a misspelt one must neither revoke a credential nor let it lapse. */
export function leaseSettingsOf(object: KubeObject): LeaseSettings {
  const revoke = annotation(object, REVOKE) ?? "never";
  if (revoke !== "when-unused" && revoke !== "never")
    throw new Problem("ErrorAnnotation", `${REVOKE} must be when-unused or never.`);
  const renew = annotation(object, RENEW) ?? "false";
  if (renew !== "true" && renew !== "false")
    throw new Problem("ErrorAnnotation", `${RENEW} must be "true" or "false".`);
  const graceMs = parseDuration(annotation(object, REVOKE_GRACE) ?? "5m") ?? -1;
  if (graceMs < 0) throw new Problem("ErrorAnnotation", `${REVOKE_GRACE} must be a duration such as 30s or 5m.`);
  return { revoke: revoke === "when-unused", renew: renew === "true", graceMs };
}
