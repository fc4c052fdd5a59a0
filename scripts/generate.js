// Writes the files in deploy/ that follow from the source: the CRDs, the admission policies and the plain manifests.
// With --check it writes nothing, and fails if one is out of date. It needs a build, and Helm.
import { execFileSync } from "node:child_process";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { parseAllDocuments, stringify } from "yaml";

const root = fileURLToPath(new URL("..", import.meta.url));
const HEADER = "# Made by `npm run generate`. Do not edit.\n";

// Deleting a CRD deletes its objects, and then every Secret that they own.
const NEVER_PRUNED = {
  "helm.sh/resource-policy": "keep",
  "kustomize.toolkit.fluxcd.io/prune": "disabled",
  "argocd.argoproj.io/sync-options": "Prune=false,Delete=false",
};

/** The chart's folder for each family of admission policies, and how their names start. */
const POLICIES = { policies: "sealwright-fixed-type-", "spec-policies": "sealwright-valid-" };

const run = (program, ...args) => execFileSync(program, args, { cwd: root, encoding: "utf8", maxBuffer: 1 << 26 });

// kubectl reads YAML 1.1, in which an unquoted "on" or "y" is a boolean.
const asYaml = (objects) =>
  objects.map((object) => `---\n${stringify(object, { version: "1.1", lineWidth: 0 })}`).join("");

async function emit(path, text) {
  const file = `${root}deploy/${path}`;
  if (!process.argv.includes("--check")) return writeFile(file, HEADER + text);
  if ((await readFile(file, "utf8").catch(() => "")) === HEADER + text) return;
  console.error(`deploy/${path} is out of date. Run: npm run generate`);
  process.exitCode = 1;
}

const byDefault = run(process.execPath, "dist/sealwright.js", "crds");
const resources = [];
const folders = await readdir(`${root}src/features`, { withFileTypes: true });
for (const { name: feature } of folders.filter((entry) => entry.isDirectory())) {
  const text = run(
    process.execPath,
    "dist/sealwright.js",
    "crds",
    "--type-policy",
    "--spec-policy",
    `--features=${feature}`,
  );
  const objects = parseAllDocuments(text).map((document) => document.toJS());
  const crds = objects.filter(({ kind }) => kind === "CustomResourceDefinition");
  if (crds.length === 0) continue;
  for (const { metadata } of crds) Object.assign(metadata.annotations, NEVER_PRUNED);
  await emit(`chart/definitions/${feature}.yaml`, asYaml(crds));
  // The plain manifests run no opt-in feature, and must not replace its tool's CRD.
  if (byDefault.includes(`name: ${crds[0].metadata.name}\n`)) resources.push(`chart/definitions/${feature}.yaml`);
  for (const [folder, prefix] of Object.entries(POLICIES)) {
    const policies = objects.filter(({ metadata }) => metadata.name.startsWith(prefix));
    if (policies.length > 0) await emit(`chart/${folder}/${feature}.yaml`, asYaml(policies));
  }
}

const helm = process.env.HELM ?? "helm";
const rendered = run(helm, "template", "sealwright", "deploy/chart", "-n", "kube-system", "--set=crds.install=false");
await emit("operator.yaml", rendered.replace(/^(# Source: .*)?\n/gm, ""));

const kustomization = { apiVersion: "kustomize.config.k8s.io/v1beta1", kind: "Kustomization" };
await emit("kustomization.yaml", stringify({ ...kustomization, resources: [...resources, "operator.yaml"] }));
