// What `sealwright diff` is told while the real reconcilers run against clients that write nothing.
import type { Problem } from "../problem.ts";
import type { Origin } from "./desired.ts";
import type { Plan } from "./plan.ts";
import type { Target, TargetName } from "./target.ts";

export interface PlannedWrite {
  target: TargetName;
  origin: Origin;
  live: Target | undefined;
  plan: Plan;
  /** The keys that get another value each time that they are made. */
  randomKeys?: ReadonlySet<string> | undefined;
  /** Annotations that only keep track of the write itself. */
  bookkeeping?: readonly string[];
}

export interface PlannedPush {
  origin: Origin;
  action: "push" | "remove";
  /** The remote secret and its store, in words. */
  place: string;
  /** The source's keys, or the properties, that differ. */
  keys: string[];
  /** Those of them that a generator or a salted template made. */
  random: string[];
}

export interface Preview {
  write(write: PlannedWrite): void;
  push(push: PlannedPush): void;
  /** @param why names the sources and keys. */
  restart(workload: Origin, why: string): void;
  /** How an object's last reconcile ended. */
  result(kind: string, key: string, problem: Problem | undefined): void;
}

/** The value of an annotation by which a preview asks for a refresh. */
export const AS_IF_DUE = "sealwright-diff";
