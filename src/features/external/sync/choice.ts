// What to do about an ExternalSecret's existing Secret, before any store is asked.
import type { Previous } from "../../../converge/request.ts";
import type { Schedule } from "./schedule.ts";

export interface Facts {
  /** The refresh policy, or a credential's end, asks for a sync. */
  due: boolean;
  policy: Schedule["policy"];
  /** `syncWindows` forbid a refresh now. */
  frozen: boolean;
  /** The Secret is immutable, as declared, and may not be recreated. */
  immutable: boolean;
  orphan: boolean;
  /** It has a deployer's tracking marks, copied from the ExternalSecret. */
  tracked: boolean;
  /** External Secrets Operator's hash shows that the data is as it was written. */
  dataUnchanged: boolean;
  record: Omit<Previous, "content">;
}

/** `keep` writes nothing, `carryOver` signs the content as it stands, and `repairMetadata` leaves the data alone. */
export type Choice = "keep" | "carryOver" | "repairMetadata" | "fetch";

export function choose({ due, policy, frozen, immutable, orphan, tracked, dataUnchanged, record }: Facts): Choice {
  if (immutable) return "carryOver";
  if (due) return "fetch";
  if (orphan && policy === "once") return tracked ? "carryOver" : "keep";
  if (record.intact) return policy === "once" ? "carryOver" : frozen ? "keep" : "fetch";
  // Neither signature verifies: this is a takeover, or the install's key was lost.
  if (!record.sameInputs && (dataUnchanged || (orphan && !record.recorded))) return "carryOver";
  // Only labels or annotations were edited, which is no reason to refresh the values.
  return dataUnchanged && (frozen || policy !== "periodic") ? "repairMetadata" : "fetch";
}
