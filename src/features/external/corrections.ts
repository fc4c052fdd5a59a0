// Release 0.1.0 took some keys, properties and searches to mean something else than External Secrets Operator does.
// An object that it served is not moved to the right meaning until its user says so.
import type { KubeObject } from "../../kube/objects.ts";
import { Problem } from "../../problem.ts";
import { ACCEPT_CORRECTIONS, annotation } from "./api/annotations.ts";

export const acceptsCorrections = (object: KubeObject): boolean => annotation(object, ACCEPT_CORRECTIONS) === "true";

export const meaningChanged = (correction: string): Problem =>
  new Problem(
    "MeaningChanged",
    `nothing is written, because Sealwright 0.1.0 gave this object another meaning: ${correction} ` +
      `To go on as External Secrets Operator would, set the annotation ${ACCEPT_CORRECTIONS}: "true".`,
  );
