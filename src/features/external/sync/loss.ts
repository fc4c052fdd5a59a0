// What to do about a value that the store lacks. An emptied store must never rotate every password.
import { ON_LOSS } from "../api/annotations.ts";
import type { StoreIdentity } from "../providers/provider.ts";
import type { ValueOrigin } from "./note.ts";

export interface Evidence {
  /** Where the value would be created now. */
  here: StoreIdentity & { path: string };
  /** Where the last sync found it. */
  recorded: ValueOrigin | undefined;
  /** Whether the Secret holds this entry's value, or may hold it inside a template's output. */
  held: boolean;
  /** The raw value, if the Secret has it and it matches the recorded digest. */
  proven: string | undefined;
  onLoss: "recreate" | "report";
}

export type LossAction =
  { action: "generate"; lost: boolean } | { action: "restore"; value: string } | { action: "report"; why: string };

export function lossActionFor({ here, recorded, held, proven, onLoss }: Evidence): LossAction {
  const report = (why: string): LossAction => ({ action: "report", why });
  if (!held) return { action: "generate", lost: recorded !== undefined };
  if (onLoss === "report") return report(`${ON_LOSS} is "report"`);
  if (!recorded?.mount) return report("there is no record of where that came from");
  if (recorded.server !== here.server) return report(`that came from another server (${recorded.server})`);
  if (recorded.path !== here.path) return report(`that came from another path (${recorded.path})`);
  if (recorded.mount === here.mount) return { action: "generate", lost: true };
  if (proven !== undefined) return { action: "restore", value: proven };
  return report("the store was rebuilt, while the Secret has only a templated, decoded or edited form");
}
