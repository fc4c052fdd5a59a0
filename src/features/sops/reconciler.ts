import { hash } from "node:crypto";
import { Superseded } from "../../budget/budget.ts";
import { currentBudget, pace } from "../../budget/current.ts";
import type { Job } from "../../converge/controller.ts";
import type { OwnedSecrets } from "../../converge/owned.ts";
import type { Runtime } from "../../converge/runtime.ts";
import type { Reconciler, Report, Result } from "../../converge/serve.ts";
import { condition } from "../../converge/status.ts";
import { annotateCommand, type Target } from "../../converge/target.ts";
import type { Outcome } from "../../converge/writer.ts";
import type { Cache } from "../../kube/cache.ts";
import { Problem } from "../../problem.ts";
import { readMetadata } from "./format/metadata.ts";
import { openDataKey } from "./keys/data-key.ts";
import { fingerprintOf, IDENTITIES_TOPIC, usableFingerprints, type Keyring } from "./keys/keyring.ts";
import { HEALTHY, SOPS_SECRETS, SUSPENDED, type SopsSecret } from "./schema.ts";
import { openTemplates } from "./templates.ts";

const MANAGED = "sopssecret/managed";
const MOST_DESCRIBED = 5;

export class Suspended extends Problem {
  constructor() {
    super("Paused", "writes are paused by spec.suspend. Remove it to resume.");
  }
}

/**
 * Asks the Writer for each Secret of a SopsSecret.
 *
 * The Secrets' names are usually encrypted too. So that a restart unwraps nothing, it starts from the Secrets that the
 * object owns. Each one's record notes how many there should be, and if all are there and intact, that is the end of it.
 */
export class SopsReconciler implements Reconciler<SopsSecret> {
  constructor(
    private readonly runtime: Runtime,
    readonly cache: Cache<SopsSecret>,
    private readonly owned: OwnedSecrets,
    private readonly keyring: Keyring,
    private readonly enforcesByDefault: boolean,
  ) {}

  readonly isPending = ({ metadata, status }: SopsSecret): boolean =>
    status?.message !== HEALTHY || (status.observedGeneration ?? metadata.generation) !== metadata.generation;

  report(_object: SopsSecret, { problem, did }: Result<object>): Report {
    // sops-secrets-operator's CRD keeps only the message, so that has the reason too.
    const failure = problem instanceof Suspended ? SUSPENDED : problem && `${problem.reason}: ${problem.message}`;
    const conditions = [condition("Ready", !problem, problem?.reason ?? "Decrypted", problem?.message)];
    const event = did === undefined ? problem : { reason: "Decrypted", message: did };
    return { status: { message: failure ?? HEALTHY, conditions }, event };
  }

  async reconcile(job: Job, object: SopsSecret): Promise<string | undefined> {
    if (object.spec?.suspend) throw new Suspended();
    const { open, converge } = await this.#prepare(job, object);
    const outcomes: Outcome[] = [];
    const failures: unknown[] = [];
    /** One Secret that is refused does not hold up the others. */
    const forEach = async (names: Iterable<string>, work: (name: string) => Promise<Outcome>) => {
      for (const name of names) {
        await pace();
        try {
          outcomes.push(await work(name));
        } catch (error) {
          if (error instanceof Superseded || currentBudget()?.failure) throw error;
          failures.push(error);
        }
      }
    };

    const owned = this.owned.of(job);
    await forEach(owned, converge);
    const isComplete = outcomes.every(({ note }) => note === String(owned.length));
    if (owned.length === 0 || failures.length > 0 || !isComplete) {
      const { secrets } = await open();
      const [missing, unwanted] = [
        [...secrets.keys()].filter((name) => !owned.includes(name)),
        owned.filter((name) => !secrets.has(name)),
      ];
      await forEach(missing, converge);
      await forEach(unwanted, (name) => this.#remove(job, object, name));
    }
    if (failures.length > 0) throw failures[0];
    const done = outcomes.flatMap(({ did }) => did ?? []);
    const more = done.length > MOST_DESCRIBED ? ` and ${done.length - MOST_DESCRIBED} more` : "";
    return done.slice(0, MOST_DESCRIBED).join(", ") + more || undefined;
  }

  /** `open` unwraps the data key at most once, and only when it is called. */
  async #prepare(job: Job, object: SopsSecret) {
    job.dependsOn(IDENTITIES_TOPIC);
    const { secretTemplates, enforceOwnership = this.enforcesByDefault } = object.spec ?? {};
    const metadata = readMetadata(object.sops);
    const keys = this.keyring.keysFor(job.namespace);
    const usable = usableFingerprints(keys, metadata.groups.flat());
    const installKey = await this.runtime.installKey.get();
    const inputs = hash("sha256", JSON.stringify([secretTemplates, object.sops, enforceOwnership]), "base64");

    const decrypt = async () => {
      const { key, openedBy } = await openDataKey(metadata, keys);
      return {
        secrets: await openTemplates(secretTemplates, metadata.rule, key),
        signedWith: openedBy.map(fingerprintOf),
      };
    };
    let opening: ReturnType<typeof decrypt> | undefined;
    const open = () => (opening ??= decrypt());

    const converge = (name: string) => {
      const target = { kind: "Secret", namespace: job.namespace, name } as const;
      return this.runtime.writer.converge(job, {
        target,
        origin: { resource: SOPS_SECRETS, object },
        inputs,
        // A record stops counting once the key that opened the file is removed, or no longer serves the namespace.
        signer: (signedWith) => (signedWith.every((key) => usable.includes(key)) ? installKey : undefined),
        claim: (live) => ({
          hold: "sole",
          own: true,
          blockOwnerDeletion: true,
          create: true,
          adopt: enforceOwnership || live?.metadata.annotations?.[MANAGED] === "true",
          optIn: `To hand it over: ${annotateCommand(target, `${MANAGED}=true`)}`,
          resetMetadata: true,
          mayMakeKeys: true,
        }),
        async resolve() {
          const { secrets, signedWith } = await open();
          const content = secrets.get(name);
          return content ? { ...content, note: String(secrets.size), signedWith } : "keep";
        },
      });
    };
    return { open, converge };
  }

  /** Deletes a Secret whose template is gone, once the API server confirms that this is the object's latest version. */
  #remove(job: Job, object: SopsSecret, name: string): Promise<Outcome> {
    const { uid, generation } = object.metadata;
    const confirm = async ({ metadata }: Target) => {
      if (!metadata.ownerReferences?.some((owner) => owner.controller && owner.uid === uid)) return false;
      const latest = (await this.runtime.client.get(SOPS_SECRETS, object.metadata))?.metadata;
      return (
        latest !== undefined && latest.uid === uid && latest.generation === generation && !latest.deletionTimestamp
      );
    };
    const target = { kind: "Secret", namespace: job.namespace, name } as const;
    const origin = { resource: SOPS_SECRETS, object };
    return this.runtime.writer.remove(job, { target, origin, mayMakeKeys: true }, confirm);
  }
}
