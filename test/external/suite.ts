import { describe } from "vitest";
import { aws } from "./behaviours/aws.ts";
import { creating } from "./behaviours/creating.ts";
import { fanningOut } from "./behaviours/fanning-out.ts";
import { fetching } from "./behaviours/fetching.ts";
import { generating } from "./behaviours/generating.ts";
import { kubernetes } from "./behaviours/kubernetes.ts";
import { loggingIn } from "./behaviours/logging-in.ts";
import { policies } from "./behaviours/policies.ts";
import { pushing } from "./behaviours/pushing.ts";
import { restarting } from "./behaviours/restarting.ts";
import { security } from "./behaviours/security.ts";
import { takingOver } from "./behaviours/taking-over.ts";
import { useWorld } from "./world.ts";

/** Every behaviour, on one cluster: starting one for each would cost more than the tests do. */
export function externalSecrets(crds: "ours" | "upstream") {
  const world = useWorld(crds);
  const together = {
    fetching,
    policies,
    loggingIn,
    creating,
    security,
    takingOver,
    generating,
    pushing,
    fanningOut,
    aws,
    kubernetes,
  };
  for (const [name, behaviour] of Object.entries(together)) describe.concurrent(name, () => behaviour(world));
  describe("restarting", () => restarting(world));
}
