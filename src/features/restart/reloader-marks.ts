// The hashes that Reloader leaves in a Pod template. They are only read, since removing one would restart the Pods.
import { hash } from "node:crypto";
import * as z from "zod";
import type { Target, TargetName } from "../../converge/target.ts";
import type { PodTemplate } from "../../kube/workloads.ts";

const LAST_RELOADED = "reloader.stakater.com/last-reloaded-from";
const lastReloaded = z.object({ type: z.string(), name: z.string(), hash: z.string() });

export const variableFor = ({ kind, name }: { kind: string } & Pick<TargetName, "name">): string =>
  `STAKATER_${name.replace(/[^a-z0-9]+/gi, "_")}_${kind}`.toUpperCase();

/** By the name of the variable that Reloader's default strategy uses for the source. */
export function reloaderMarksOf(template: PodTemplate | undefined): Map<string, string> {
  const variables = (template?.spec?.containers ?? []).flatMap(({ env = [] }) => env);
  const marks = new Map(
    variables.filter(({ name }) => name.startsWith("STAKATER_")).map(({ name, value = "" }) => [name, value]),
  );
  try {
    const last = lastReloaded.parse(JSON.parse(template?.metadata?.annotations?.[LAST_RELOADED] ?? ""));
    marks.set(variableFor({ kind: last.type, name: last.name }), last.hash);
  } catch {
    // It is absent, or not Reloader's.
  }
  return marks;
}

export function reloaderHash({ data, binaryKeys }: Target): string {
  const pairs = Array.from(data, ([key, value]) =>
    Buffer.concat([Buffer.from(`${key}=`), binaryKeys.has(key) ? Buffer.from(value.toString("base64")) : value]),
  ).sort((a, b) => a.compare(b));
  return hash("sha1", Buffer.concat(pairs.flatMap((pair, index) => (index > 0 ? [Buffer.from(";"), pair] : [pair]))));
}
