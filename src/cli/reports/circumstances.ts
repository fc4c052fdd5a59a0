import { Guard } from "../../converge/guard.ts";
import { readRecord } from "../../converge/record.ts";
import type { Circumstances } from "../../converge/refusals.ts";
import { decodeTarget, resourceOf, type Target, type TargetName } from "../../converge/target.ts";
import type { DataObject } from "../../kube/objects.ts";
import type { Survey } from "./survey.ts";

/** What `plan` is told by the operator that runs a feature. */
export function circumstancesOf(
  survey: Survey,
  feature: "sealed" | "mirror",
  writer: string,
  live: Target | undefined,
): Circumstances {
  const flags = survey.flagsOf(feature);
  const rivals = new Map([...readRecord(live?.metadata)].filter(([name]) => name !== writer));
  return { guard: new Guard({ ...flags, namespace: survey.operatorNamespace }), recreate: flags.recreate, rivals };
}

/** A target with its values, for `plan` to compare. They are never shown. */
export async function readTarget(survey: Survey, name: TargetName): Promise<Target | undefined> {
  const object = await survey.peek<DataObject>(resourceOf(name.kind), name);
  return object && decodeTarget(name.kind, object);
}
