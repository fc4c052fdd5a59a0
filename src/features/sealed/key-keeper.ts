import type { Job, ReconcileResult } from "../../converge/controller.ts";
import { problemOf } from "../../converge/errors.ts";
import { isMirror, SEALING_KEY_LABEL } from "../../converge/guard.ts";
import type { Runtime } from "../../converge/runtime.ts";
import type { Cache } from "../../kube/cache.ts";
import { hasStatus } from "../../kube/errors.ts";
import { keyOf, SECRETS, type DataObject } from "../../kube/objects.ts";
import { Problem } from "../../problem.ts";
import type { Options } from "./flags.ts";
import { Keyring } from "./keyring.ts";

/** Published when the keys in use change, or the reason that there are none. */
export const KEYS_TOPIC = "sealing-keys";

/** Follows the key Secrets, and on the leader makes a new key when one is due. */
export class KeyKeeper {
  readonly keyring: Keyring;
  readonly namespace: string;
  /** Why a key that is due could not be made. */
  obstacle: Problem | undefined;
  readonly #labelled: Cache<DataObject>;
  readonly #legacy: Cache<DataObject>;
  #requested: { unlessNewerThan: string | undefined } | undefined;
  #madeOne = false;

  constructor(
    private readonly runtime: Runtime,
    private readonly options: Options,
    onDecrypt: () => void,
  ) {
    this.namespace = options.keyNamespace || runtime.namespace;
    this.keyring = new Keyring(options, runtime.log, onDecrypt);
    const namespaces = [this.namespace];
    this.#labelled = runtime.watch(SECRETS, { namespaces, labelSelector: SEALING_KEY_LABEL });
    this.#legacy = runtime.watch(SECRETS, { namespaces, fieldSelector: `metadata.name=${options.keyPrefix}` });
    for (const cache of [this.#labelled, this.#legacy]) cache.onChange(() => this.#reload());

    const controller = runtime.control({ kind: "SealingKey", reconcile: (job) => this.#reconcile(job) });
    controller.enqueue(this.namespace);
    const renew = () => {
      if (!runtime.leading()) {
        runtime.log.warn({}, "SIGUSR1 ignored: only the leader makes keys");
        return;
      }
      this.#requested = { unlessNewerThan: this.keyring.sealingKey()?.secret.name };
      controller.enqueue(this.namespace);
    };
    process.on("SIGUSR1", renew);
    runtime.onStop(() => void process.off("SIGUSR1", renew));
  }

  #reload(): void {
    this.keyring.load([...this.#labelled.values(), ...this.#legacy.values()]);
    this.runtime.topics.publish(KEYS_TOPIC);
  }

  async #reconcile(job: Job): Promise<ReconcileResult> {
    job.dependsOn(KEYS_TOPIC);
    try {
      const did = this.#dueAt() <= Date.now() ? await this.#makeKey() : undefined;
      this.#requested = undefined;
      this.#setObstacle(undefined);
      job.after(this.#dueAt() - Date.now());
      return { state: "ready", did };
    } catch (error) {
      this.#setObstacle(problemOf(error));
      throw error;
    }
  }

  #setObstacle(obstacle: Problem | undefined): void {
    if (obstacle?.message === this.obstacle?.message) return;
    this.obstacle = obstacle;
    this.runtime.topics.publish(KEYS_TOPIC);
  }

  #dueAt(): number {
    const { keyRenewPeriod, keyCutoffTime } = this.options;
    const key = this.keyring.sealingKey();
    if (!key || this.#requested?.unlessNewerThan === key.secret.name) return 0;
    const made = this.keyring.timeOf(key);
    // Every new key is older than a cutoff in the future, so that counts once.
    if (made < keyCutoffTime && !this.#madeOne) return 0;
    return keyRenewPeriod > 0 ? made + Math.max(keyRenewPeriod, 2000) : Infinity;
  }

  /** Asks the API server itself: the cache may not yet show a key that was made a moment ago, or whose reply was lost. */
  async #isStillDue(): Promise<boolean> {
    const { client } = this.runtime;
    const [labelled, legacy] = await Promise.all([
      client.list<DataObject>(SECRETS, { namespace: this.namespace, labelSelector: SEALING_KEY_LABEL }),
      client.get<DataObject>(SECRETS, { namespace: this.namespace, name: this.options.keyPrefix }),
    ]);
    for (const secret of labelled) this.#labelled.observe(secret);
    if (legacy) this.#legacy.observe(legacy);
    if (labelled.length === 0 && !legacy && !this.options.keyNamespace) await this.#refuseIfKeysLiveElsewhere();
    return this.#dueAt() <= Date.now();
  }

  async #refuseIfKeysLiveElsewhere(): Promise<void> {
    const found = await this.runtime.client
      .list(SECRETS, { labelSelector: SEALING_KEY_LABEL, metadataOnly: true })
      .catch((error: unknown) => (hasStatus(error, 403) ? [] : Promise.reject(error as Error)));
    const elsewhere = found.find(({ metadata }) => metadata.namespace !== this.namespace && !isMirror(metadata))
      ?.metadata.namespace;
    if (elsewhere === undefined) return;
    throw new Problem(
      "KeysElsewhere",
      `no first key is made in namespace "${this.namespace}", because sealing keys exist in namespace "${elsewhere}". ` +
        `Use them with --key-namespace=${elsewhere}, or start afresh with --key-namespace=${this.namespace}.`,
    );
  }

  async #makeKey(): Promise<string | undefined> {
    if (!(await this.#isStillDue())) return undefined;
    const { keySize, keyTtl, myCn, keyPrefix, privatekeyLabels, privatekeyAnnotations } = this.options;
    const { newKeySecret } = await import("./new-key.ts");
    const metadata = { namespace: this.namespace, labels: privatekeyLabels, annotations: privatekeyAnnotations };
    const secret = await newKeySecret({ bits: keySize, validForMs: keyTtl, commonName: myCn }, keyPrefix, metadata);
    // Finding primes takes seconds, in which an install that shares the keys may have made one.
    if (!(await this.#isStillDue())) return undefined;
    const created = await this.runtime.client.create(SECRETS, secret);
    this.#madeOne = true;
    this.#labelled.observe(created);
    return `made sealing key ${keyOf(created.metadata)}. Back it up.`;
  }
}
