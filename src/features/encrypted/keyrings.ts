import type { Job } from "../../converge/controller.ts";
import { isMirror } from "../../converge/guard.ts";
import type { Runtime } from "../../converge/runtime.ts";
import { objectTopic } from "../../converge/topics.ts";
import type { Cache } from "../../kube/cache.ts";
import { cached } from "../../kube/cached.ts";
import { SECRETS, type DataObject } from "../../kube/objects.ts";
import { Problem, type Reason } from "../../problem.ts";
import type { Kms } from "../../remote/kms/kms.ts";
import { openBox, openerFor } from "./cipher.ts";
import type { Candidate } from "./decrypt.ts";
import { readKeyStore } from "./key-store.ts";
import { boxContextOf, connectors } from "./kms.ts";
import { readProviders, secretsOf, type Config, type ProviderSpec, type SecretKeyRef } from "./schema.ts";

/** The keys of each config, loaded once for all its EncryptedSecrets and again when one of its Secrets changes. */
export class Keyrings {
  readonly #loaded = new Map<string, { version: string; candidates: () => Promise<Candidate[]> }>();

  /** @param secrets the metadata of the Secrets in `namespace`. */
  constructor(
    private readonly runtime: Runtime,
    readonly namespace: string,
    readonly secrets: Cache,
  ) {}

  /** Queues the job again when a key store or a credential changes. Returns a text that changes with their versions. */
  follow(job: Job, providers: ProviderSpec[]): unknown[] {
    return providers.flatMap(secretsOf).map((name) => {
      const place = { namespace: this.namespace, name };
      job.dependsOn(objectTopic(SECRETS.kind, place));
      return this.secrets.get(place)?.metadata.resourceVersion;
    });
  }

  /** In the order in which they are tried. A provider that cannot be used gives a candidate that says why. */
  candidates(job: Job, config: Config): Promise<Candidate[]> {
    const providers = readProviders(config);
    const version = JSON.stringify([providers, this.follow(job, providers)]);
    let loaded = this.#loaded.get(config.metadata.name);
    if (loaded?.version !== version || this.secrets.stateOf(this.namespace) !== "synced") {
      const candidates = cached(async () =>
        (await Promise.all(providers.map((one) => this.#candidatesOf(one)))).flat(),
      );
      this.#loaded.set(config.metadata.name, (loaded = { version, candidates }));
    }
    return loaded.candidates();
  }

  forget(name: string): void {
    this.#loaded.delete(name);
  }

  /** Asks the API server, since a key store must never be thought absent on the word of a cache. */
  async read(name: string): Promise<DataObject | undefined> {
    const secret = await this.runtime.client.get<DataObject>(SECRETS, { namespace: this.namespace, name });
    if (!secret || !isMirror(secret.metadata)) return secret;
    throw new Problem(
      "KeyMaterial",
      `Secret "${name}" is a mirror, and a mirror is never used as a key. Copy it instead.`,
    );
  }

  async require(name: string, reason: Reason): Promise<DataObject> {
    const secret = await this.read(name);
    if (secret) return secret;
    throw new Problem(reason, `Secret "${this.namespace}/${name}" does not exist. Restore it, or remove the provider.`);
  }

  /** One for each credential. */
  connect(provider: ProviderSpec): (() => Promise<Kms>)[] {
    return connectors(provider, async ({ name, key }: SecretKeyRef) => {
      const text = new Map(Object.entries((await this.require(name, "CredentialsMissing")).data ?? {})).get(key);
      return text ? Buffer.from(text, "base64") : undefined;
    }).map((connect) => cached(connect));
  }

  async #candidatesOf(spec: ProviderSpec): Promise<Candidate[]> {
    const provider = spec.name;
    if (!spec.curve25519) {
      return this.connect(spec).map((connect) => ({
        provider,
        suite: spec.awskms ? "awskms" : "gcpkms",
        identity: JSON.stringify(spec),
        async open({ header, sealed }) {
          const key = await (await connect()).unwrap(header);
          return key && openBox(key, boxContextOf(spec), sealed);
        },
      }));
    }
    const suite = "curve25519";
    try {
      const pairs = readKeyStore(await this.require(spec.curve25519.keyStore.name, "KeyStoreMissing"));
      return pairs.map((pair) => ({
        provider,
        suite,
        identity: pair.publicKey.toString("hex"),
        open: openerFor(pair),
      }));
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      return [{ provider, suite, identity: error.reason, open: () => Promise.reject(error) }];
    }
  }
}
