import { list, toggle, type Flag, type FlagValues } from "../../converge/flags.ts";
import { parseGrant, type Grant } from "./keys/names.ts";

const entries = list(
  "the keys that SopsSecrets may use, each as KEY or KEY=NAMESPACE; by default every age identity, and no key service",
);

const sopsKeys: Flag<readonly Grant[]> = {
  ...entries,
  fallback: [],
  parse: (text, earlier = []) => [...earlier, ...entries.parse(text).map(parseGrant)],
};

export const flags = {
  sopsKeys,
  defaultEnforceOwnership: toggle("take over existing Secrets, unless a SopsSecret sets enforceOwnership: false"),
};

export type Options = FlagValues<typeof flags>;
