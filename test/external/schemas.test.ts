import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { output, parseYaml, sealwright } from "../support/index.ts";

const folder = process.env.UPSTREAM_CRDS;
const KEEPS_UNKNOWN = "x-kubernetes-preserve-unknown-fields";

/** What `ours` would drop from an object that `theirs` accepts, refuse in it, or fill in otherwise. */
function* losses(theirs, ours, path) {
  if (!ours) return yield `${path} is pruned`;
  if (JSON.stringify(theirs.default) !== JSON.stringify(ours.default)) yield `${path} has another default`;
  if (ours.enum && theirs.enum?.some((value) => !ours.enum.includes(value))) yield `${path} allows fewer values`;
  for (const name of ours.required ?? []) if (!theirs.required?.includes(name)) yield `${path}.${name} is required`;
  for (const [name, field] of Object.entries(theirs.properties ?? {})) {
    if (ours.properties?.[name] || !ours[KEEPS_UNKNOWN])
      yield* losses(field, ours.properties?.[name], `${path}.${name}`);
  }
  if (theirs.items && !ours[KEEPS_UNKNOWN]) yield* losses(theirs.items, ours.items, `${path}[]`);
}

test.runIf(folder)("installing our CRDs over External Secrets Operator's changes no spec", async () => {
  const ours = parseYaml(await output(sealwright(["crds"])));
  const theirs = readdirSync(folder)
    .filter((file) => file.includes("external-secrets.io"))
    .flatMap((file) => parseYaml(readFileSync(join(folder, file), "utf8")));
  const specOf = (crd) => crd?.spec.versions.find(({ storage }) => storage).schema.openAPIV3Schema.properties.spec;
  const counterpart = (crd) => ours.find(({ metadata }) => metadata.name === crd.metadata.name);
  expect(theirs).not.toEqual([]);
  expect(theirs.flatMap((crd) => [...losses(specOf(crd), specOf(counterpart(crd)), crd.spec.names.kind)])).toEqual([]);
});
