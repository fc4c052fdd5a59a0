import { AS_IF_DUE } from "../../converge/preview.ts";
import type { Feature } from "../feature.ts";
import { ANNOTATIONS } from "./api/annotations.ts";
import { flags } from "./flags.ts";

export const external: Feature<typeof flags> = {
  name: "external",
  flags,
  annotations: ANNOTATIONS,
  definitions: async () => (await import("./api/definitions.ts")).definitions,
  asIfDue(object) {
    // A parent passes its own force-sync on, and would otherwise undo its children's.
    if (!/^(Cluster)?(External|Push)Secret$/.test(object.kind ?? "")) return object;
    const annotations = { ...object.metadata.annotations, "force-sync": AS_IF_DUE };
    return { ...object, metadata: { ...object.metadata, annotations } };
  },
  inspect: async () => (await import("./inspect.ts")).inspector,
  setUp: async (runtime, options) => (await import("./set-up.ts")).setUp(runtime, options),
};
