import { currentBudget } from "../../budget/current.ts";
import type { Job, ReconcileResult } from "../../converge/controller.ts";
import type { Content } from "../../converge/desired.ts";
import type { LiveState } from "../../converge/request.ts";
import type { Runtime } from "../../converge/runtime.ts";
import type { Reconciler, Report, Result } from "../../converge/serve.ts";
import { condition, conditionOf } from "../../converge/status.ts";
import type { Cache } from "../../kube/cache.ts";
import { SECRETS } from "../../kube/objects.ts";
import { Problem } from "../../problem.ts";
import { claimFor, contentFor, namesOtherOwners, ownersFor, patchesAnothersSecret } from "./content.ts";
import type { Options } from "./flags.ts";
import { HINTS } from "./hints.ts";
import { KEYS_TOPIC, type KeyKeeper } from "./key-keeper.ts";
import { shortName } from "./keyring.ts";
import type { SealedMetrics } from "./metrics.ts";
import { readSpec, SEALED_SECRETS, type SealedSecret, type Spec } from "./schema.ts";
import { labelOf, unseal, type Unsealed } from "./unseal.ts";
import { waitForReplacement } from "./vacated.ts";

const UNSEAL_REASONS = ["DecryptionFailed", "TemplateError", "InvalidSpec", "NoKeys", "KmsError"];

const PATCHING = condition(
  "Patching",
  true,
  "SecretHasAnotherOwner",
  "keys are added to a Secret that someone else made",
);

const syncedOf = (object: SealedSecret) =>
  object.status?.observedGeneration === object.metadata.generation ? conditionOf(object, "Synced") : undefined;

interface Progress {
  /** Whether the Secret is someone else's, to which this SealedSecret only adds keys. */
  patching: boolean;
}

/** Asks the Writer for each SealedSecret's Secret. */
export class SealedReconciler implements Reconciler<SealedSecret, Progress> {
  /** A retry with the same object and keys would fail the same way, at the price of the same decryptions. */
  readonly #unopened = new Map<string, { attempt: string; problem: Problem }>();
  /** The version of each object that has had its Secret, where a deleted one stays deleted and no status says so. */
  readonly #served = new Map<string, string>();
  /** Whether the Secret was someone else's when it was last seen. The `Patching` condition has it across restarts. */
  readonly #patching = new Map<string, { uid: string | undefined; is: boolean }>();
  readonly #waitForReplacement;

  constructor(
    private readonly runtime: Runtime,
    readonly cache: Cache<SealedSecret>,
    private readonly keeper: KeyKeeper,
    private readonly options: Options,
    private readonly metrics: SealedMetrics,
  ) {
    this.#waitForReplacement = waitForReplacement(runtime.metadata(SECRETS));
  }

  readonly isPending = (object: SealedSecret): boolean => syncedOf(object) === undefined;

  report({ status }: SealedSecret, { problem, did, patching }: Result<Progress>): Report {
    const event = problem
      ? {
          reason: UNSEAL_REASONS.includes(problem.reason) ? "ErrUnsealFailed" : "ErrUpdateFailed",
          message: problem.message,
        }
      : did === undefined
        ? undefined
        : { reason: "Unsealed", message: `SealedSecret unsealed: ${did}` };
    if (!this.options.updateStatus) {
      // The CRD's default would keep Flux waiting for a status that never comes.
      const clears = !problem && status?.observedGeneration === -1;
      return { event, status: clears ? { observedGeneration: undefined } : undefined };
    }
    // kubectl's STATUS and SYNCED columns read conditions[0], so Synced must stay first.
    const conditions = [
      condition("Synced", !problem, problem?.reason, problem?.message),
      condition("Ready", !problem, problem?.reason ?? "Unsealed", problem?.message),
    ];
    return { event, status: { conditions: patching ? [...conditions, PATCHING] : conditions } };
  }

  onResult({ key, namespace }: Job, result: ReconcileResult): void {
    if (result.state === "gone")
      for (const memory of [this.#unopened, this.#served, this.#patching]) memory.delete(key);
    if (result.state !== "failed" || result.problem.reason === "Paused") return;
    const { reason } = result.problem;
    const label = UNSEAL_REASONS.includes(reason) ? "unseal" : reason === "NotManaged" ? "unmanaged" : "update";
    this.metrics.unsealErrors.inc({ reason: label, namespace });
  }

  async reconcile(job: Job, object: SealedSecret, progress: Partial<Progress>): Promise<string | undefined> {
    job.dependsOn(KEYS_TOPIC);
    this.metrics.unsealRequests.inc();
    // A status must not fail for the moment that unwrapping takes.
    if (this.keeper.keyring.locked.length > 0) await this.keeper.settled();
    const { uid } = object.metadata;
    const seen = this.#patching.get(job.key);
    progress.patching = seen && seen.uid === uid ? seen.is : conditionOf(object, PATCHING.type) !== undefined;
    const spec = readSpec(object.spec);
    if (spec.data && !this.options.acceptDeprecatedV1Data)
      throw new Problem(
        "InvalidSpec",
        "spec.data is deprecated, and --accept-deprecated-v1-data is off. Seal the Secret again.",
      );
    const origin = { resource: SEALED_SECRETS, object };
    const synced = syncedOf(object);
    const { skipRecreate, updateStatus } = this.options;
    const version = [uid, object.metadata.generation].join();
    const served = synced?.status === "True" || synced?.reason === "NotRecreated";
    // Made again after its owner has gone, a Secret would be collected again, without end.
    const goesWithOwner = namesOtherOwners(spec);
    const create = !(skipRecreate && served) && this.#served.get(job.key) !== version;
    const inputs = JSON.stringify([labelOf(object.metadata), spec]);
    const early = this.#unsealEarly(object, spec);
    const outcome = await this.runtime.writer.converge(job, {
      target: { kind: "Secret", namespace: job.namespace, name: job.name },
      origin,
      inputs,
      signer: this.keeper.keyring.signer,
      claim: (live) => {
        if (live) this.#patching.set(job.key, { uid, is: (progress.patching = patchesAnothersSecret(spec, live)) });
        return { ...claimFor(origin, spec, live), create: create && !progress.patching };
      },
      resolve: (state) =>
        this.#unlessFailedBefore(job.key, object, async () => this.#resolve(object, spec, state, await early)).catch(
          (error: unknown) => this.#blameLockedKey(error),
        ),
    });
    if (outcome.exists && (goesWithOwner || (skipRecreate && !updateStatus))) this.#served.set(job.key, version);
    if (outcome.exists) return outcome.did;
    if (progress.patching)
      throw new Problem(
        "SecretMissing",
        "the Secret that this patches was deleted, and is left for its owner to make again. To have it made from this SealedSecret alone, delete the SealedSecret and apply it again.",
      );
    throw new Problem(
      "NotRecreated",
      `the Secret was deleted, and ${skipRecreate ? "--skip-recreate leaves it so" : "may have gone with an owner that the template names"}. Change the SealedSecret to bring it back.`,
    );
  }

  /**
   * An edit must be decrypted whatever its Secret holds, so that starts while the Secret is being read. Without hints it
   * waits, since the record says which of several keys to try. A failure is left for the usual way to explain.
   */
  async #unsealEarly({ metadata, status }: SealedSecret, spec: Spec): Promise<Unsealed | undefined> {
    const keys = this.keeper.keyring.privateKeys;
    const observed = status?.observedGeneration ?? -1;
    const edited = this.options.updateStatus && observed > 0 && observed < (metadata.generation ?? 0);
    if (!edited || (keys.length > 1 && !metadata.annotations?.[HINTS])) return undefined;
    return unseal(metadata, spec, keys, { terse: true }).catch(() => undefined);
  }

  /** A value that no key opens may be for one that the KMS has not unwrapped. */
  #blameLockedKey(error: unknown): never {
    const { keyring, lockProblem } = this.keeper;
    const lacksKey = error instanceof Problem && ["DecryptionFailed", "NoKeys"].includes(error.reason);
    throw lacksKey && lockProblem && keyring.locked.length > 0 ? lockProblem : error;
  }

  async #unlessFailedBefore(key: string, object: SealedSecret, resolve: () => Promise<Content>): Promise<Content> {
    const { keyring, obstacle } = this.keeper;
    if (keyring.keys.length === 0 && obstacle)
      throw new Problem("NoKeys", `no key could decrypt secret: ${obstacle.message}`);
    const { uid, generation, annotations } = object.metadata;
    const attempt = JSON.stringify([uid, generation, annotations, keyring.version, keyring.locked.length]);
    const earlier = this.#unopened.get(key);
    if (earlier?.attempt === attempt) throw earlier.problem;
    this.#unopened.delete(key);
    return resolve().catch((error: unknown) => {
      if (error instanceof Problem && !currentBudget()?.failure) this.#unopened.set(key, { attempt, problem: error });
      throw error;
    });
  }

  async #resolve(object: SealedSecret, spec: Spec, { live, previous }: LiveState, early?: Unsealed): Promise<Content> {
    if (!live) await this.#waitForReplacement(object.metadata);
    const { keyring } = this.keeper;
    const before = previous?.content;
    const likely = before?.signedWith?.flatMap((name) => keyring.byShortName(name)?.fingerprint ?? []);
    const { values, usedKeys } = early ?? (await unseal(object.metadata, spec, keyring.privateKeys, { likely }));
    // A record that cannot be checked just now is not void, and rendering again could change a random value.
    if (
      usedKeys.length === 0 &&
      keyring.locked.some(({ fingerprint }) => before?.signedWith?.includes(shortName(fingerprint)))
    )
      throw new Problem("NoKeys", "the key that signed the Secret's record is not unwrapped yet. This is tried again.");
    // With no ciphertext, no key was used. The record needs one all the same: a template may make a random value.
    const signers = usedKeys.length > 0 ? usedKeys : keyring.privateKeys.slice(0, 1).map((key) => key.fingerprint);
    if (signers.length === 0) throw new Problem("NoKeys", "there is no sealing key yet. This is tried again.");
    const { content, missingKeys } = await contentFor(spec, values);
    if (missingKeys.length > 0) {
      const names = missingKeys.map((name) => `"${name}"`).join(", ");
      this.runtime.events.warning(
        SEALED_SECRETS,
        object,
        "TemplateKeyMissing",
        `a template reads ${names}, which it was not given, and prints "<no value>"`,
      );
    }
    return {
      ...content,
      // What the template once set and now leaves out goes back to Kubernetes' default.
      type: content.type ?? (before?.type === undefined ? undefined : "Opaque"),
      immutable: content.immutable ?? (before?.immutable === undefined ? undefined : false),
      // A repair leaves the owners alone: one that is gone by now would have the Secret collected.
      owners: previous?.sameInputs ? undefined : ownersFor(spec, live),
      signedWith: signers.map(shortName),
    };
  }
}
