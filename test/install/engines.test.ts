import { minVersion, satisfies } from "semver";
import { expect, test } from "vitest";
import lockfile from "../../package-lock.json" with { type: "json" };
import manifest from "../../package.json" with { type: "json" };

// The oldest Node that Sealwright supports, and a release of each later line with long-term support.
test.for([minVersion(manifest.engines.node).version, "22.13.0", "24.11.0"])(
  "npm warns of no package's engine on Node %s",
  (version) => {
    const refusing = Object.entries(lockfile.packages).filter(
      ([, { engines }]) => !satisfies(version, engines?.node ?? "*"),
    );
    expect(refusing.map(([path]) => path)).toEqual([]);
  },
);
