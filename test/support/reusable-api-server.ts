import { truncate } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";
import { ApiServer } from "../../src/sandbox/api-server.ts";
import { Api } from "../../src/sandbox/api.ts";
import { temporaryFolder } from "../../src/sandbox/sandbox.ts";
import { eventually } from "./eventually.ts";
import { LESS_GO_GC } from "./run.ts";
import { keepStored, storedValueOf, wasStored } from "./stored-crds.ts";

const CRDS = "/registry/apiextensions.k8s.io/customresourcedefinitions/";
/** The API server keeps these in step by itself. */
const ITS_OWN = /^\/registry\/(apiregistration\.k8s\.io\/|leases\/kube-system\/apiserver-)/;
/** The API server goes on obeying these for a moment after they are gone, and does not tell when it has stopped. */
const ADMISSION = /^\/registry\/(validating|mutating)/;
/** etcd's limit. */
const OPERATIONS_AT_ONCE = 128;

/** An API server that can be put back to how it started. That is done in etcd, where no finalizer can hold it up. */
export class ReusableApiServer {
  /** The CRDs that were last asked for. */
  crds = [];
  #server;
  #removeFolder;
  #atStart;
  /** By its key in etcd, each CRD that we installed and the revision that this left. */
  #installed = new Map();

  get access() {
    return this.#server.access;
  }

  async start(crds) {
    const { folder, remove } = await temporaryFolder();
    [this.#server, this.#removeFolder] = [new ApiServer(folder, LESS_GO_GC), remove];
    await this.#server.start();
    this.#atStart = await this.#stored({ keys_only: false });
    await this.#serve(crds, crds);
  }

  /** Leaves only what it started with, and these CRDs. Resolves to false if it cannot be trusted again. */
  async reset(crds) {
    const stored = await this.#stored();
    if ([...stored.keys()].some((name) => ADMISSION.test(name))) return false;
    const isIntact = (crd) => {
      const installed = this.#installed.get(keyOf(crd));
      return installed?.revision === stored.get(keyOf(crd))?.mod_revision && isDeepStrictEqual(installed?.crd, crd);
    };
    const kept = new Set(crds.filter(isIntact).map(keyOf));
    const operations = [];
    for (const [name, { key }] of stored)
      if (!this.#atStart.has(name) && !kept.has(name)) operations.push({ request_delete_range: { key } });
    for (const [name, { key, value, mod_revision }] of this.#atStart)
      if (stored.get(name)?.mod_revision !== mod_revision) operations.push({ request_put: { key, value } });
    while (operations.length > 0) await this.#etcd("txn", { success: operations.splice(0, OPERATIONS_AT_ONCE) });
    await this.#serve(
      crds,
      crds.filter((crd) => !kept.has(keyOf(crd))),
    );
    await truncate(this.access.auditLog);
    return true;
  }

  async stop() {
    await this.#server?.stop();
    await this.#removeFolder?.();
  }

  async #serve(crds, missing) {
    const api = new Api(this.access.admin);
    try {
      // Discovery lags behind a deletion, and would then vouch for the CRD that replaces the deleted one.
      const kept = crds.filter((crd) => !missing.includes(crd)).map(({ metadata }) => metadata.name);
      await eventually(async () => (await customResources(api)).every((name) => kept.includes(name)));
      await this.#install(api, missing);
    } finally {
      api.close();
    }
    const stored = await this.#stored();
    this.#installed = new Map(crds.map((crd) => [keyOf(crd), { crd, revision: stored.get(keyOf(crd)).mod_revision }]));
    this.crds = crds;
  }

  async #install(api, crds) {
    const [known, unknown] = [crds.filter(wasStored), crds.filter((crd) => !wasStored(crd))];
    for (const crd of known) await this.#etcd("put", { key: btoa(keyOf(crd)), value: storedValueOf(crd) });
    await api.installCrds(unknown);
    await api.waitForCrds(known);
    for (const crd of unknown) {
      const { metadata } = await api.get("CustomResourceDefinition", "", crd.metadata.name);
      const { kvs } = await this.#etcd("range", { key: btoa(keyOf(crd)) });
      keepStored(crd, metadata.uid, kvs[0].value);
    }
  }

  /** By key. In etcd's own fields, keys and values are base64. */
  async #stored({ keys_only = true } = {}) {
    const { kvs } = await this.#etcd("range", { key: btoa("/registry/"), range_end: btoa("/registry0"), keys_only });
    return new Map(kvs.map((entry) => [atob(entry.key), entry]).filter(([name]) => !ITS_OWN.test(name)));
  }

  async #etcd(call, body) {
    const response = await fetch(`${this.access.etcd}/v3/kv/${call}`, { method: "POST", body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`etcd refused a ${call}: ${await response.text()}`);
    return response.json();
  }
}

const keyOf = (crd) => CRDS + crd.metadata.name;

/** The names of the CRDs whose resources discovery lists. */
async function customResources(api) {
  const accept = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";
  const { body } = await api.request("GET", "/apis", undefined, { accept });
  return body.items
    .filter(({ metadata: { name } }) => name.includes(".") && !name.endsWith(".k8s.io"))
    .flatMap(({ metadata, versions }) =>
      versions.flatMap(({ resources = [] }) => resources.map(({ resource }) => `${resource}.${metadata.name}`)),
    );
}
