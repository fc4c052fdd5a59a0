import type { Job, ReconcileResult } from "../../converge/controller.ts";
import { problemOf } from "../../converge/errors.ts";
import { isMirror, SEALING_KEY_LABEL } from "../../converge/guard.ts";
import { subjectOfKey } from "../../converge/key-backup.ts";
import type { Runtime } from "../../converge/runtime.ts";
import type { Cache } from "../../kube/cache.ts";
import { cached } from "../../kube/cached.ts";
import { hasStatus } from "../../kube/errors.ts";
import { keyOf, SECRETS, type DataObject } from "../../kube/objects.ts";
import { Problem } from "../../problem.ts";
import type { Options } from "./flags.ts";
import {
  BACKED_UP,
  creationEvent,
  isActive,
  isWrapped,
  readCertificate,
  readKeySecret,
  type CertifiedKey,
} from "./key-secret.ts";
import { Keyring } from "./keyring.ts";
import { OpenedKeys } from "./opened-keys.ts";

/** Published when the keys in use change, or the reason that there are none. */
export const KEYS_TOPIC = "sealing-keys";

/** Follows the key Secrets, and on the leader makes a new key when one is due. */
export class KeyKeeper {
  readonly keyring: Keyring;
  readonly namespace: string;
  /** Why a key that is due could not be made. */
  obstacle: Problem | undefined;
  /** Why a wrapped key that is in use does not open. */
  lockProblem: Problem | undefined;
  /** Why a key is not in the operator's backup. Only the leader knows. */
  backupProblem: Problem | undefined;
  readonly #wrapping = cached(
    async () => new (await import("./wrapping.ts")).Wrapping({ wrappers: this.options.keyWrap }),
  );
  readonly #opened = new OpenedKeys(
    async (secret) => (await this.#wrapping()).unwrap(secret),
    () => this.#reload(),
  );
  readonly #labelled: Cache<DataObject>;
  readonly #legacy: Cache<DataObject>;
  #requested: { unlessNewerThan: string | undefined } | undefined;
  #madeOne = false;
  readonly #seenInTheClear = new Set<string>();

  constructor(
    private readonly runtime: Runtime,
    private readonly options: Options,
    onDecrypt: () => void,
  ) {
    this.namespace = options.keyNamespace || runtime.namespace;
    this.keyring = new Keyring(
      options,
      runtime.log,
      onDecrypt,
      ({ fingerprint }) => runtime.keyBackup?.has(subjectOfKey(fingerprint)) ?? true,
    );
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
      this.#requested = { unlessNewerThan: this.keyring.newestKey()?.secret.name };
      controller.enqueue(this.namespace);
    };
    process.on("SIGUSR1", renew);
    runtime.onStop(() => void process.off("SIGUSR1", renew));
  }

  /** Resolves when each wrapped key has been tried once. */
  settled(): Promise<void> {
    return this.#opened.settled();
  }

  /** One readable Secret for each key, retired ones too, by fingerprint. Of two that hold the same key, it is the one in use. */
  distinctSecrets(): Map<string, DataObject> {
    const inUse = ({ metadata }: DataObject) => Number(isActive(metadata, this.options.keyPrefix));
    const secrets = this.#ownSecrets().sort((a, b) => inUse(a) - inUse(b));
    return new Map(
      secrets.flatMap((secret) => {
        const key = isWrapped(secret) ? readCertificate(secret) : readKeySecret(secret);
        return typeof key === "string" ? [] : [[key.fingerprint, secret]];
      }),
    );
  }

  /** Asks the KMS only for a retired key. */
  async inTheClear(secret: DataObject): Promise<DataObject> {
    const [clear, problem] = [this.#opened.clear(secret), this.#opened.problemOf(secret)];
    if (!clear && problem) throw problem;
    return clear ?? (await this.#wrapping()).unwrap(secret);
  }

  /** The keys in use that neither `keys backup` nor the operator has saved. */
  withoutBackup(): CertifiedKey[] {
    return [...this.keyring.keys, ...this.keyring.locked].filter(
      ({ secret, fingerprint }) =>
        !secret.annotations?.[BACKED_UP] && !this.runtime.keyBackup?.has(subjectOfKey(fingerprint)),
    );
  }

  #secrets(): DataObject[] {
    const secrets = [...this.#legacy.values(), ...this.#labelled.values()];
    return [...new Map(secrets.map((secret) => [secret.metadata.name, secret])).values()];
  }

  #ownSecrets(): DataObject[] {
    return this.#secrets().filter(({ metadata }) => !isMirror(metadata));
  }

  #reload(): void {
    const active = this.#secrets().filter(({ metadata }) => isActive(metadata, this.options.keyPrefix));
    const own = active.filter(({ metadata }) => !isMirror(metadata));
    this.#opened.follow(own);
    const locked = own.filter((secret) => !this.#opened.clear(secret)).map(readCertificate);
    this.keyring.load(
      active.flatMap((secret) => this.#opened.clear(secret) ?? []),
      locked.filter((key) => typeof key !== "string"),
    );
    this.#noteLock(own);
    this.runtime.topics.publish(KEYS_TOPIC);
  }

  #noteLock(secrets: DataObject[]): void {
    const failing = secrets.find((secret) => this.#opened.problemOf(secret));
    const cause = failing && this.#opened.problemOf(failing)?.message;
    const message = failing && `sealing key "${failing.metadata.name}" cannot be unwrapped: ${cause ?? ""}`;
    if (message && message !== this.lockProblem?.message) this.runtime.log.warn({ reason: "KmsError" }, message);
    this.lockProblem = message ? new Problem("KmsError", message) : undefined;
  }

  /** The flag wraps only new keys, so one that is older, or was restored, stays as it is until someone converts it. */
  #noteClearKeys(): void {
    if (this.options.keyWrap.length === 0) return;
    for (const secret of this.#ownSecrets()) {
      const name = keyOf(secret.metadata);
      if (isWrapped(secret) || this.#seenInTheClear.has(name)) continue;
      this.#seenInTheClear.add(name);
      this.runtime.log.warn({ secret: name }, "sealing key is stored in the clear. Wrap it with: sealwright keys wrap");
    }
  }

  async #reconcile(job: Job): Promise<ReconcileResult> {
    job.dependsOn(KEYS_TOPIC);
    this.#noteClearKeys();
    try {
      await this.#requireUnlocked();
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

  /** A key that does not open is still the cluster's key, so none is made in its place. */
  async #requireUnlocked(): Promise<void> {
    await this.settled();
    if (!this.lockProblem) return;
    const secret = this.#secrets().find((each) => this.#opened.problemOf(each));
    if (secret) this.runtime.events.problem(SECRETS, secret, this.lockProblem);
    throw this.lockProblem;
  }

  #setObstacle(obstacle: Problem | undefined): void {
    if (obstacle?.message === this.obstacle?.message) return;
    this.obstacle = obstacle;
    this.runtime.topics.publish(KEYS_TOPIC);
  }

  #dueAt(): number {
    const { keyRenewPeriod, keyCutoffTime } = this.options;
    const key = this.keyring.newestKey();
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
    await this.#requireUnlocked();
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
    // A dry run stores nothing, and has no need of the right to encrypt.
    const wrapping = this.options.keyWrap.length > 0 && !this.runtime.preview ? await this.#wrapping() : undefined;
    const clear = await newKeySecret({ bits: keySize, validForMs: keyTtl, commonName: myCn }, keyPrefix, metadata);
    const secret = wrapping ? await wrapping.wrap(clear) : clear;
    // Finding primes takes seconds, in which an install that shares the keys may have made one.
    if (!(await this.#isStillDue())) return undefined;
    const created = await this.runtime.client.create(SECRETS, secret);
    this.#madeOne = true;
    this.#labelled.observe(created);
    this.runtime.events.normal(SECRETS, created, ...creationEvent(this.runtime.keyBackup !== undefined));
    await this.settled();
    return `made sealing key ${keyOf(created.metadata)}. Back it up.`;
  }
}
