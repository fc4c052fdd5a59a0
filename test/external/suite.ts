import { describe } from "vitest";
import { extension } from "../support/index.ts";
import { aws } from "./behaviours/aws.ts";
import { corrections } from "./behaviours/corrections.ts";
import { creating } from "./behaviours/creating.ts";
import { fanningOut } from "./behaviours/fanning-out.ts";
import { fetching } from "./behaviours/fetching.ts";
import { generating } from "./behaviours/generating.ts";
import { kubernetes } from "./behaviours/kubernetes.ts";
import { loggingInWithAws } from "./behaviours/logging-in-with-aws.ts";
import { loggingIn } from "./behaviours/logging-in.ts";
import { policies } from "./behaviours/policies.ts";
import { pushing } from "./behaviours/pushing.ts";
import { restarting } from "./behaviours/restarting.ts";
import { samePushes } from "./behaviours/same-pushes.ts";
import { sameValues } from "./behaviours/same-values.ts";
import { security } from "./behaviours/security.ts";
import { takingOver } from "./behaviours/taking-over.ts";
import { useWorld } from "./world.ts";

export function externalSecrets(crds: "ours" | "upstream") {
  describe("with one operator", () => withOneOperator(useWorld(crds)));
  // On a cluster of their own, since each restart would go through all that the other tests left.
  describe("restarting", extension, () => restarting(useWorld(crds)));
}

function withOneOperator(world) {
  const together = {
    fetching,
    policies,
    loggingIn,
    security,
    generating,
    pushing,
    fanningOut,
    aws,
    kubernetes,
    sameValues,
    samePushes,
  };
  const oursAlone = { creating, takingOver, corrections };
  for (const [name, behaviour] of Object.entries(together)) describe.concurrent(name, () => behaviour(world));
  for (const [name, behaviour] of Object.entries(oursAlone))
    describe.concurrent(name, extension, () => behaviour(world));
  // These follow the other AWS tests, because the peer keeps such a login's keys in its own environment.
  describe("loggingInWithAws", () => loggingInWithAws(world));
}
