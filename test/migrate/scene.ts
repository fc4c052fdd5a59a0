// One cluster for a file. Each test takes all of it as it is, so they run in turn, and what they made is cleared up.
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { eventually, startCluster } from "../support/index.ts";
import { CRD, object } from "./old-tools.ts";

export const ESO = "eso/external-secrets";
export const ESO_IMAGE = "registry.example:5000/mirror/external-secrets@sha256:0";
export const KEEP = "helm.sh/resource-policy";
export const KEY_LABEL = { "sealedsecrets.bitnami.com/sealed-secrets-key": "active" };

export let cluster;
export const made = [];

export async function create(...objects) {
  for (const each of objects) made.push(await cluster.create(each));
}

export const annotationsOf = async (kind, name) => (await cluster.get(kind, "", name)).metadata.annotations ?? {};

/** A CRD with no schema to speak of. */
export const bareCrd = (name, kind, version = "v1alpha1") => {
  const [plural, ...group] = name.split(".");
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  const spec = {
    group: group.join("."),
    scope: "Namespaced",
    names: { kind, plural },
    versions: [{ name: version, served: true, storage: true, schema }],
  };
  return object("apiextensions.k8s.io/v1", CRD, name, { spec });
};

beforeAll(async () => {
  cluster = await startCluster({ crds: "none" });
  for (const name of ["eso", "shop", "sealed", "flux-system"]) await cluster.namespace({ name });
});
afterEach(async () => {
  for (const { kind, metadata } of made.splice(0).reverse()) {
    await cluster.delete(kind, metadata.namespace, metadata.name);
    await eventually(async () => expect(await cluster.get(kind, metadata.namespace, metadata.name)).toBeUndefined());
  }
});
afterAll(() => cluster?.stop());
