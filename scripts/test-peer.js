// Runs the behaviour tests against the controller in PEER, or against Sealwright if that is not set.
// Arguments go to Vitest.
import { spawnSync } from "node:child_process";

const TOOLS = [
  {
    feature: "sealed",
    flag: "--key-renew-period",
    files: [...["unsealing", "keys", "routes"].map((name) => `test/sealed/${name}.test.ts`), "test/cli/diff.test.ts"],
  },
  {
    feature: "external",
    flag: "--controller-class",
    files: [
      "test/external/upstream-crds.test.ts",
      "test/external/services-in-cluster.test.ts",
      "test/peer/",
      "test/cli/diff.test.ts",
    ],
  },
  { feature: "restart", flag: "--reload-strategy", files: ["test/restart/reloader.test.ts"] },
];

function stop(message) {
  console.error(message);
  process.exit(2);
}

const { PEER, UPSTREAM_CRDS } = process.env;
if (!UPSTREAM_CRDS)
  stop("Set UPSTREAM_CRDS to a folder of the replaced tools' CRDs. CONTRIBUTING.md says how to get them.");

const help = PEER && spawnSync("/bin/sh", ["-c", `${PEER} --help 2>&1`], { encoding: "utf8" }).stdout;
const tools = PEER ? TOOLS.filter(({ flag }) => help.includes(flag)) : TOOLS;
if (PEER && tools.length !== 1)
  stop(
    "PEER must start the controller of Sealed Secrets, External Secrets Operator or Reloader. Unset it to test Sealwright.",
  );

const { status } = spawnSync("vitest", ["run", ...tools.flatMap(({ files }) => files), ...process.argv.slice(2)], {
  stdio: "inherit",
  env: { ...process.env, ...(PEER && { PEER_FEATURE: tools[0].feature }) },
});
process.exit(status ?? 1);
