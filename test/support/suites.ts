import { describe } from "vitest";

/** Runs a suite on our CRDs and on the replaced tools'. Without UPSTREAM_CRDS, the second run is reported as skipped. */
export function onBothCrds(suite: (crds: "ours" | "upstream") => void) {
  describe("on our CRDs", () => suite("ours"));
  describe.runIf(process.env.UPSTREAM_CRDS)("on the replaced tools' CRDs", () => suite("upstream"));
}
