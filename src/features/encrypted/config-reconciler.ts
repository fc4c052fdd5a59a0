import type { Job, ReconcileResult } from "../../converge/controller.ts";
import { problemOf } from "../../converge/errors.ts";
import type { Runtime } from "../../converge/runtime.ts";
import type { Reconciler, Report, Result } from "../../converge/serve.ts";
import { condition } from "../../converge/status.ts";
import type { Cache } from "../../kube/cache.ts";
import { hasStatus } from "../../kube/errors.ts";
import { SECRETS, type DataObject } from "../../kube/objects.ts";
import { Problem } from "../../problem.ts";
import type { Kms } from "../../remote/kms/kms.ts";
import { CHECKSUM, inheritedTrackingLabels, keyToPublish, newKeyStore } from "./key-store.ts";
import type { Keyrings } from "./keyrings.ts";
import { CONFIGS, readProviders, type Config, type ProviderSpec } from "./schema.ts";

interface Progress {
  /** The first provider's public key, if it has one, and its key store. */
  published: { publicKey: string | undefined; store?: string };
}

/** Publishes each config's public key, and makes the key store of a new first provider. */
export class ConfigReconciler implements Reconciler<Config, Progress> {
  constructor(
    private readonly runtime: Runtime,
    readonly cache: Cache<Config>,
    private readonly keyrings: Keyrings,
  ) {}

  async reconcile(job: Job, config: Config, progress: Partial<Progress>): Promise<string | undefined> {
    const providers = readProviders(config);
    this.keyrings.follow(job, providers);
    progress.published = await this.#publish(config, providers[0]);
    for (const provider of providers) {
      if (provider.curve25519) await this.#checkStore(config, provider.curve25519.keyStore.name);
      else await this.#checkKms(provider);
    }
    return progress.published.publicKey === config.status?.publicKey ? undefined : "published its key";
  }

  /** After a failure the published key is left as it is. It is the evidence that a key store has vanished. */
  report({ status }: Config, { problem, published }: Result<Progress>): Report {
    const conditions = [condition("Ready", !problem, problem?.reason ?? "Published", problem?.message)];
    if (!published) return { status: { conditions } };
    const { publicKey, store } = published;
    const stores = status?.publishedKeyStores;
    return {
      status: { conditions, publicKey, publishedKeyStores: store ? [...new Set([...(stores ?? []), store])] : stores },
    };
  }

  onResult({ name }: Job, { state }: ReconcileResult): void {
    if (state === "gone") this.keyrings.forget(name);
  }

  async #publish(config: Config, primary: ProviderSpec): Promise<Progress["published"]> {
    if (!primary.curve25519) return { publicKey: await this.#ask(primary, (kms) => kms.publicKey?.()) };
    const { name } = primary.curve25519.keyStore;
    const store = (await this.keyrings.read(name)) ?? (await this.#makeStore(config, name));
    const publicKey = keyToPublish(store);
    // Nothing is encrypted for a key that the backup lacks.
    if (publicKey !== config.status?.publicKey) await this.runtime.keyBackup?.saveSecret(store);
    return { publicKey, store: name };
  }

  /** Tries each of the provider's credentials until one works. */
  async #ask<T>(provider: ProviderSpec, request: (kms: Kms) => Promise<T> | undefined): Promise<T | undefined> {
    let failure: unknown;
    for (const connect of this.keyrings.connect(provider)) {
      try {
        return await request(await connect());
      } catch (error) {
        failure = error;
      }
    }
    const { reason, message } = problemOf(failure);
    throw new Problem(reason, `provider "${provider.name}": ${message}`);
  }

  /** A key service calls a ciphertext invalid only after it has accepted the caller, and that needs no further right. */
  async #checkKms(provider: ProviderSpec): Promise<void> {
    await this.#ask(provider, (kms) => kms.unwrap(Buffer.alloc(16)));
  }

  async #makeStore(config: Config, name: string): Promise<DataObject> {
    const { client, events } = this.runtime;
    const { namespace } = this.keyrings;
    // Not from the cache, which may have yet to see what another install published.
    for (const other of await client.list<Config>(CONFIGS, { namespace })) {
      if (!(await this.#hasPublished(other, name))) continue;
      const forget = `kubectl patch -n ${namespace} ${CONFIGS.plural} ${other.metadata.name} --subresource=status --type=merge -p '{"status":null}'`;
      throw new Problem(
        "KeyStoreMissing",
        `key store "${name}" is gone, and its public key was published. Restore it from a backup. To give up all that was encrypted for it and get a new key: ${forget}`,
      );
    }
    try {
      const store = await client.create(SECRETS, newKeyStore({ namespace, name, labels: config.metadata.labels }));
      this.keyrings.secrets.observe(store);
      events.normal(CONFIGS, config, "KeyStoreCreated", `made the key store "${name}". Back it up.`);
      return store;
    } catch (error) {
      if (!hasStatus(error, 409)) throw error;
      return this.keyrings.require(name, "KeyStoreMissing");
    }
  }

  async #hasPublished(config: Config, name: string): Promise<boolean> {
    const { publicKey = "", publishedKeyStores } = config.status ?? {};
    if (publishedKeyStores) return publishedKeyStores.includes(name);
    const first = (config.providers as ProviderSpec[] | undefined)?.[0]?.curve25519?.keyStore.name;
    if (first !== name || !/^[\da-f]{64}$/.test(publicKey)) return false;
    // secreter's CRD keeps only the key. If some other store holds it, this one is new and not lost.
    const secrets = await this.runtime.client.list(SECRETS, { namespace: this.keyrings.namespace, metadataOnly: true });
    for (const { metadata } of secrets) {
      const store =
        metadata.annotations?.[CHECKSUM] === undefined ? undefined : await this.keyrings.read(metadata.name);
      if (Buffer.from(store?.data?.publicKeys ?? "", "base64").includes(publicKey, 0, "hex")) return false;
    }
    return true;
  }

  async #checkStore(config: Config, name: string): Promise<void> {
    const store = await this.keyrings.require(name, "KeyStoreMissing");
    const owners = store.metadata.ownerReferences ?? [];
    if (owners.length === 0) await this.#untrack(config, store);
    if (!owners.some(({ kind }) => kind === CONFIGS.kind)) return;
    const message = `key store "${name}" is owned by a config, whose deletion would destroy the key. Detach it with: sealwright migrate --apply`;
    this.runtime.events.warning(CONFIGS, config, "KeyStoreOwned", message);
  }

  async #untrack(config: Config, store: DataObject): Promise<void> {
    const { namespace = "", name, resourceVersion } = store.metadata;
    const inherited = inheritedTrackingLabels(store);
    if (inherited.length === 0) return;
    const labels = Object.fromEntries(inherited.map((label) => [label, null]));
    try {
      await this.runtime.client.patch(SECRETS, store.metadata, { metadata: { resourceVersion, labels } });
    } catch (error) {
      if (!hasStatus(error, 403)) throw error;
      const cure = `kubectl label -n ${namespace} secret ${name} ${inherited.map((label) => `${label}-`).join(" ")}`;
      const message = `key store "${name}" has a deployer's labels, so it may be pruned. Remove them: ${cure}`;
      this.runtime.events.warning(CONFIGS, config, "KeyStoreTracked", message);
    }
  }
}
