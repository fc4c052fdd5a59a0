// Which annotations mean something, so that `check` and the operator can report one that does not.
import { intendedName } from "../formats/spelling.ts";
import { OUR_SCHEMA } from "../kube/crd.ts";
import { PAUSED, RECREATE, RESTART_BY } from "./desired.ts";
import { EXPIRES, LIFETIME, UNREVOKED } from "./expiry.ts";
import { KEY_MATERIAL } from "./guard.ts";
import { RECORD } from "./record.ts";

export const OUR_PREFIX = "sealwright.dev/";

/** The core's annotations, and those that the features list. */
export const knownAnnotations = (features: readonly { annotations?: readonly string[] }[]): ReadonlySet<string> =>
  new Set([
    ...[PAUSED, RECREATE, RESTART_BY, EXPIRES, LIFETIME, UNREVOKED, RECORD, OUR_SCHEMA],
    ...features.flatMap(({ annotations = [] }) => annotations),
  ]);

/** Says so for an unknown annotation under our prefix, and for any other that is nearly a known one. */
export function whyIneffective(name: string, known: ReadonlySet<string>): string | undefined {
  if (known.has(name)) return undefined;
  if (name === KEY_MATERIAL) return `${name} does nothing as an annotation. Make it a label.`;
  const intended = intendedName(name, known);
  if (!intended && !name.startsWith(OUR_PREFIX)) return undefined;
  const cure = intended ? `Did you mean ${intended}?` : "Check its spelling, or upgrade Sealwright.";
  return `there is no annotation ${name.slice(0, 100)}, so it does nothing. ${cure}`;
}
