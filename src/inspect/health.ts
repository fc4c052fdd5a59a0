import { PAUSED } from "../converge/desired.ts";
import type { Plan } from "../converge/plan.ts";
import type { Condition } from "../converge/status.ts";
import type { KubeObject, ObjectMeta } from "../kube/objects.ts";

export const STATES = ["Ready", "Pending", "Paused", "Failed", "Unknown"] as const;

export interface Health {
  state: (typeof STATES)[number];
  /** One CamelCase word, or empty. */
  reason: string;
  /** The cause and the cure, or empty. */
  message: string;
}

export interface Reporting extends KubeObject {
  spec?: unknown;
  status?: {
    observedGeneration?: number;
    conditions?: Condition[];
    failedNamespaces?: { namespace: string; reason?: string }[];
    decrypted?: boolean;
    failedToDecrypt?: unknown;
  };
}

export const READY: Health = { state: "Ready", reason: "", message: "" };

const IF_IT_STAYS =
  "If it stays so, check that the operator is running, and that its flags let it serve this namespace.";

export const failed = ({ reason, message }: { reason: string; message: string }): Health => ({
  state: reason === "Paused" ? "Paused" : "Failed",
  reason,
  message,
});

export const NOT_FOUND = failed({ reason: "NotFound", message: "it does not exist. Create it, or correct the name." });

export const pending = (reason: string, what: string): Health => ({
  state: "Pending",
  reason,
  message: `${what}. ${IF_IT_STAYS}`,
});

export function pausedAt(...places: (ObjectMeta | undefined)[]): Health | undefined {
  if (!places.some((metadata) => metadata?.annotations?.[PAUSED] === "true")) return undefined;
  return failed({ reason: "Paused", message: `writes are paused. To resume, remove the annotation ${PAUSED}.` });
}

/** What an object's status says, if it is about the object as it is now. */
export function healthOf({ metadata, status = {} }: Reporting): Health {
  const { conditions = [], observedGeneration = metadata.generation, decrypted } = status;
  const condition = conditions.find(({ type }) => type === "Ready") ?? conditions.find(({ type }) => type === "Synced");
  // secreter's own CRD keeps no conditions.
  if (!condition && status.failedToDecrypt)
    return failed({ reason: "DecryptionFailed", message: "a value did not decrypt. See its Events." });
  if (!condition && decrypted) return READY;
  if (!condition || condition.status === "Unknown" || observedGeneration !== metadata.generation)
    return pending("NotObserved", "the operator has not reported on this version");
  const { reason = "", message = "" } = condition;
  return condition.status === "True" ? { ...READY, reason } : failed({ reason, message });
}

/** What the operator's `plan` decides, in the words of a report. */
export function healthOfPlan(plan: Plan): Health {
  if (plan.action === "nothing") return READY;
  if (plan.action === "refuse") return failed(plan.problem);
  const why =
    plan.action === "recreate" ? `, because ${plan.because === "type" ? "its type changes" : "it is immutable"}` : "";
  return pending(
    plan.action === "create" ? "Missing" : "OutOfDate",
    `the operator's next step is to ${plan.action} it${why}`,
  );
}
