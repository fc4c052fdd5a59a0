import { describe } from "vitest";
import { externalSecrets } from "./suite.ts";

describe.runIf(process.env.UPSTREAM_CRDS)("on External Secrets Operator's CRDs", () => externalSecrets("upstream"));
