import type { Job, Verdict } from "../../converge/controller.ts";
import type { Content } from "../../converge/desired.ts";
import type { Runtime } from "../../converge/feature.ts";
import type { Situation } from "../../converge/order.ts";
import { Problem, problemOf } from "../../converge/problem.ts";
import { withTimes } from "../../converge/status.ts";
import type { Outcome } from "../../converge/writer.ts";
import type { Cache } from "../../kube/cache.ts";
import { keyOf } from "../../kube/objects.ts";
import { claimFor, contentFor, patchesAnothersSecret } from "./content.ts";
import type { Options } from "./flags.ts";
import { HINTS } from "./hints.ts";
import { KEYS_TOPIC, type KeyKeeper } from "./key-keeper.ts";
import { shortName } from "./keyring.ts";
import type { SealedMetrics } from "./metrics.ts";
import { readSpec, SEALED_SECRETS, type SealedSecret, type Spec } from "./schema.ts";
import { labelOf, unseal, type Unsealed } from "./unseal.ts";

const UNSEAL_REASONS = ["DecryptionFailed", "TemplateError", "InvalidSpec", "NoKeys"];

const PATCHING = {
  type: "Patching",
  status: "True",
  reason: "SecretHasAnotherOwner",
  message: "keys are added to a Secret that someone else made",
} as const;

const syncedOf = ({ metadata, status }: SealedSecret) =>
  status?.observedGeneration === metadata.generation
    ? status?.conditions?.find(({ type }) => type === "Synced")
    : undefined;

export const isPending = (object: SealedSecret): boolean => syncedOf(object) === undefined;

/** Turns each SealedSecret into an order for the Writer, and the outcome into its status. */
export class SealedReconciler {
  /** A retry with the same object and keys would fail the same way, at the price of the same decryptions. */
  readonly #unopened = new Map<string, { attempt: string; problem: Problem }>();
  /** The version of each object that has had its Secret, for `--skip-recreate` when no status is kept to say so. */
  readonly #served = new Map<string, string>();
  /** Whether the Secret was someone else's when it was last seen. The `Patching` condition has it across restarts. */
  readonly #patching = new Map<string, { uid: string | undefined; is: boolean }>();

  constructor(
    private readonly runtime: Runtime,
    private readonly cache: Cache<SealedSecret>,
    private readonly keeper: KeyKeeper,
    private readonly options: Options,
    private readonly metrics: SealedMetrics,
  ) {}

  async reconcile(job: Job): Promise<Verdict> {
    const object = this.cache.get(job);
    if (!object) {
      this.#unopened.delete(job.key);
      this.#served.delete(job.key);
      this.#patching.delete(job.key);
      return { state: "gone" };
    }
    if (object.metadata.deletionTimestamp) return { state: "skipped", why: "it is being deleted" };
    job.dependsOn(KEYS_TOPIC);
    this.metrics.unsealRequests.inc();

    const outcome = await this.#converge(job, object).catch((error: unknown) => ({ error }));
    const problem = "error" in outcome ? problemOf(outcome.error) : undefined;
    if (problem) this.#warn(object, problem);
    else if ("did" in outcome && outcome.did)
      this.runtime.events.normal(SEALED_SECRETS, object, "Unsealed", `SealedSecret unsealed: ${outcome.did}`);
    if (this.options.updateStatus) await this.#writeStatus(object, problem);
    // The CRD's default would keep Flux waiting for a status that never comes.
    else if (!problem && object.status?.observedGeneration === -1)
      await this.runtime.status.write(this.cache, object, {});
    if ("error" in outcome) throw outcome.error;
    return { state: "ready", did: outcome.did };
  }

  async #converge(job: Job, object: SealedSecret): Promise<Outcome> {
    const spec = readSpec(object.spec);
    if (spec.data && !this.options.acceptDeprecatedV1Data)
      throw new Problem(
        "InvalidSpec",
        "spec.data is deprecated, and --accept-deprecated-v1-data is off. Seal the Secret again.",
      );
    const origin = { resource: SEALED_SECRETS, object };
    const synced = syncedOf(object);
    const { skipRecreate, updateStatus } = this.options;
    const version = [object.metadata.uid, object.metadata.generation].join();
    const served =
      synced?.status === "True" || synced?.reason === "NotRecreated" || this.#served.get(job.key) === version;
    const create = !(skipRecreate && served);
    const inputs = JSON.stringify([labelOf(object.metadata), spec]);
    const early = this.#unsealEarly(object, spec);
    const outcome = await this.runtime.writer.converge(job, {
      target: { kind: "Secret", namespace: job.namespace, name: job.name },
      origin,
      inputs,
      signer: this.keeper.keyring.signer,
      claim: (live) => {
        if (live) this.#patching.set(job.key, { uid: object.metadata.uid, is: patchesAnothersSecret(spec, live) });
        return { ...claimFor(origin, spec, live), create: create && !this.#isPatching(object) };
      },
      resolve: (situation) =>
        this.#unlessHopeless(job.key, object, async () => this.#resolve(object, spec, situation, await early)),
    });
    if (outcome.exists && skipRecreate && !updateStatus) this.#served.set(job.key, version);
    if (outcome.exists) return outcome;
    if (this.#isPatching(object))
      throw new Problem(
        "SecretMissing",
        "the Secret that this patches was deleted, and is left for its owner to make again. To have it made from this SealedSecret alone, delete the SealedSecret and apply it again.",
      );
    throw new Problem(
      "NotRecreated",
      "the Secret was deleted, and --skip-recreate leaves it so. Change the SealedSecret to bring it back.",
    );
  }

  #isPatching({ metadata, status }: SealedSecret): boolean {
    const seen = this.#patching.get(keyOf(metadata));
    if (seen && seen.uid === metadata.uid) return seen.is;
    return status?.conditions?.some(({ type }) => type === PATCHING.type) ?? false;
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

  async #unlessHopeless(key: string, object: SealedSecret, resolve: () => Promise<Content>): Promise<Content> {
    const { keyring, obstacle } = this.keeper;
    if (keyring.keys.length === 0 && obstacle)
      throw new Problem("NoKeys", `no key could decrypt secret: ${obstacle.message}`);
    const { uid, generation, annotations } = object.metadata;
    const attempt = JSON.stringify([uid, generation, annotations, keyring.version]);
    const earlier = this.#unopened.get(key);
    if (earlier?.attempt === attempt) throw earlier.problem;
    this.#unopened.delete(key);
    return resolve().catch((error: unknown) => {
      if (error instanceof Problem) this.#unopened.set(key, { attempt, problem: error });
      throw error;
    });
  }

  async #resolve(object: SealedSecret, spec: Spec, { previous }: Situation, early?: Unsealed): Promise<Content> {
    const { keyring } = this.keeper;
    const before = previous?.content;
    const likely = before?.signedWith?.flatMap((name) => keyring.byShortName(name)?.fingerprint ?? []);
    const { values, usedKeys } = early ?? (await unseal(object.metadata, spec, keyring.privateKeys, { likely }));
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
      signedWith: signers.map(shortName),
    };
  }

  #warn(object: SealedSecret, { reason, message }: Problem): void {
    if (reason === "Paused") return;
    const unsealing = UNSEAL_REASONS.includes(reason);
    const label = unsealing ? "unseal" : reason === "NotManaged" ? "unmanaged" : "update";
    this.metrics.unsealErrors.inc({ reason: label, namespace: object.metadata.namespace ?? "" });
    this.runtime.events.warning(SEALED_SECRETS, object, unsealing ? "ErrUnsealFailed" : "ErrUpdateFailed", message);
  }

  async #writeStatus(object: SealedSecret, problem: Problem | undefined): Promise<void> {
    const state = problem
      ? ({ status: "False", reason: problem.reason, message: problem.message } as const)
      : ({ status: "True" } as const);
    // kubectl's STATUS and SYNCED columns read conditions[0], so Synced must stay first.
    const wanted = [
      { type: "Synced", ...state },
      { type: "Ready", reason: "Unsealed", ...state },
      ...(this.#isPatching(object) ? [PATCHING] : []),
    ];
    const conditions = withTimes(wanted, object.status?.conditions);
    await this.runtime.status.write(this.cache, object, { observedGeneration: object.metadata.generation, conditions });
  }
}
