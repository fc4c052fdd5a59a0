// Renews the credentials of each ledger, and revokes those that nobody uses any more.
import { Counter } from "prom-client";
import type { Job, ReconcileResult } from "../../../converge/controller.ts";
import { PAUSED } from "../../../converge/desired.ts";
import { problemOf } from "../../../converge/errors.ts";
import { objectTopic } from "../../../converge/topics.ts";
import type { Cache } from "../../../kube/cache.ts";
import { keyOf, type KubeObject, type ObjectName } from "../../../kube/objects.ts";
import type { Problem } from "../../../problem.ts";
import { annotation } from "../api/annotations.ts";
import { EXTERNAL_SECRETS } from "../api/resources.ts";
import type { Context } from "../context.ts";
import type { ExternalSecret } from "../sync/context.ts";
import { Ledger, type Credential } from "./ledger.ts";
import { leaseSettingsOf } from "./settings.ts";
import { Survey } from "./survey.ts";
import { renewalTimeOf } from "./timing.ts";

/** Published when what the Secret says of its credentials is out of date. */
export const leasesTopic = (key: string): string => `Leases:${key}`;
/** Published when an object that says that it mirrors this one changes. */
export const mirrorsTopic = (source: ObjectName): string => `Mirrors:${keyOf(source)}`;

/** Pods are listed every second after a change, and less often as the wait grows long. */
const POLL_MS = { least: 1000, most: 60_000 };
/** An end is counted from when we asked, and the issuer counts from a little later. */
const END_SLACK_MS = 5000;
const LISTED_USERS = 5;

/** One reconcile of one ledger. */
interface Pass {
  job: Job;
  ledger: Ledger;
  survey: Survey;
  /** What Events are about. It is only a name once the ExternalSecret is gone. */
  subject: KubeObject;
  isDeclared: boolean;
  /** Why nothing may be revoked now. */
  hindrance: string | undefined;
}

/** What need not outlast this process. */
interface Memory {
  checkedAt?: number;
  waitingFor?: string;
  isInSight?: boolean;
  /** A mirror has it and no Pod does. A mirror that was left behind would keep it alive for good. */
  isOnlyCopied?: boolean;
}

export class Keeper {
  readonly #memories = new Map<string, Map<string, Memory>>();
  readonly #revocations: Counter;

  /** @param whyLeft why an ExternalSecret is another install's to serve, if it is. */
  constructor(
    private readonly context: Context,
    private readonly served: Cache<ExternalSecret>,
    private readonly whyLeft: (job: Job, object: ExternalSecret) => string | undefined,
  ) {
    this.#revocations = new Counter({
      name: "sealwright_revocations_total",
      help: "Attempts to revoke a replaced credential.",
      labelNames: ["result"],
      registers: [context.runtime.metrics],
    });
    for (const result of ["success", "error"]) this.#revocations.inc({ result }, 0);
  }

  async reconcile(job: Job): Promise<ReconcileResult> {
    const { runtime, locks } = this.context;
    job.dependsOn(objectTopic(EXTERNAL_SECRETS.kind, job));
    const cached = this.served.get(job);
    // The cache also lacks what is in another install's share.
    const object = cached ?? (await runtime.client.get<ExternalSecret>(EXTERNAL_SECRETS, job));
    const why = object && (cached ? this.whyLeft(job, cached) : "it is not in this install's share");
    if (why) {
      job.after(POLL_MS.most);
      return { state: "skipped", why };
    }
    return locks.hold(job.key, async () => {
      const ledger = await Ledger.read(runtime, job.key);
      const problem = ledger.credentials.length > 0 ? await this.#tend(job, ledger, object) : undefined;
      for (const id of this.#memories.get(job.key)?.keys() ?? [])
        if (!ledger.find(id)) this.#memories.get(job.key)?.delete(id);
      if (ledger.credentials.length > 0) return problem ? { state: "failed", problem } : { state: "ready" };
      this.#memories.delete(job.key);
      return { state: "gone" };
    });
  }

  /** Resolves with the first failure. One credential's failure does not hold up the others. */
  async #tend(job: Job, ledger: Ledger, object: ExternalSecret | undefined): Promise<Problem | undefined> {
    const { runtime } = this.context;
    const subject = object ?? { metadata: { namespace: job.namespace, name: job.name } };
    const hindrance = this.#adoptSettings(ledger, object);
    const isDeclared = object !== undefined && !object.metadata.deletionTimestamp;
    const pass = { job, ledger, survey: new Survey(this.context, ledger), subject, isDeclared, hindrance };
    for (const { kind, target, mirrors } of ledger.credentials)
      for (const place of [target, ...mirrors])
        for (const topic of [objectTopic(kind, place), mirrorsTopic(place)]) job.dependsOn(topic);

    await pass.survey.update();
    await ledger.save();

    const problems: Problem[] = [];
    const before = noteworthy(ledger);
    // The newest first, since it is the one in the Secret.
    for (const credential of ledger.credentials.toReversed()) {
      const attempt = async (reason: string, work: () => Promise<void>) => {
        // A server that does not answer would take its whole timeout for each credential, while the sync waits.
        if (!ledger.find(credential.id) || problems.some((problem) => problem.reason === "Unreachable")) return;
        await work().catch((error: unknown) => {
          const problem = problemOf(error);
          problems.push(problem);
          runtime.events.warning(EXTERNAL_SECRETS, subject, reason, `credential ${credential.id}: ${problem.message}`);
        });
      };
      const isReplaced = !credential.offered || credential.target.movedAt !== undefined;
      if (!ledger.settings.revoke && (isReplaced || !ledger.settings.renew)) ledger.forget(credential);
      if (ledger.settings.revoke)
        await attempt("RevocationFailed", () =>
          isReplaced ? this.#revokeIfUnused(pass, credential) : this.#checkSight(pass, credential),
        );
      const isNeeded = isReplaced ? !this.#memoryOf(pass, credential).isOnlyCopied : isDeclared;
      if (ledger.settings.renew && credential.offered && !credential.lost && isNeeded)
        await attempt("RenewalFailed", () => this.#renew(pass, credential));
      if (ledger.find(credential.id)) await this.#forgetIfEnded(pass, credential);
    }
    // A write whose reply is lost may have landed too.
    await ledger.save().finally(() => noteworthy(ledger) !== before && runtime.topics.publish(leasesTopic(job.key)));
    return problems[0];
  }

  /** A program may have renewed its own token or lease, so the issuer is asked before a revocation is given up. */
  async #forgetIfEnded({ job, ledger }: Pass, credential: Credential): Promise<void> {
    const { lease, generator } = credential;
    const term = lease.credential ?? lease.login;
    if (!term) return;
    const left = () => term.ends + END_SLACK_MS - Date.now();
    if (left() <= 0 && ledger.settings.revoke && lease.credential) {
      const { laterEnd } = await this.context.sources.issuerOf(generator);
      term.ends = (await laterEnd?.(lease).catch(() => undefined)) ?? term.ends;
    }
    if (left() <= 0) ledger.forget(credential);
    else job.after(left() + 1);
  }

  /** Follows the ExternalSecret's annotations while it exists. Returns why nothing may be revoked now. */
  #adoptSettings(ledger: Ledger, object: ExternalSecret | undefined): string | undefined {
    try {
      if (object) ledger.settings = leaseSettingsOf(object);
    } catch {
      return "a malformed annotation on the ExternalSecret";
    }
    if (object && annotation(object, PAUSED) === "true") return "the pause on the ExternalSecret";
    const crd = this.context.runtime.writer.crdBeingDeleted();
    return crd && `the deletion of the CRD ${crd}`;
  }

  /** Says at once if revocation will not work, and not only at the first rotation. */
  async #checkSight(pass: Pass, credential: Credential): Promise<void> {
    const memory = this.#memoryOf(pass, credential);
    if (memory.isInSight) return;
    if (!credential.lease.revocable) {
      const message = `${credential.source.replace(/#\d+$/, "")} gives no lease or token that can be revoked.`;
      this.context.runtime.events.warning(EXTERNAL_SECRETS, pass.subject, "NotRevocable", message);
    } else await pass.survey.checkSight(credential);
    memory.isInSight = true;
  }

  async #revokeIfUnused(pass: Pass, credential: Credential): Promise<void> {
    const { job, ledger, subject } = pass;
    const { runtime, sources } = this.context;
    const { id, offered, lost, lease } = credential;
    if (offered && !lost && !(await this.#hasBeenUnused(pass, credential))) return;
    // Vault has no check-and-set for this, and a leader that was frozen may have judged long ago.
    if (!runtime.leading()) {
      job.after(POLL_MS.least);
      return;
    }
    await (await sources.issuerOf(credential.generator)).revoke(lease).catch((error: unknown) => {
      this.#revocations.inc({ result: "error" });
      throw error;
    });
    this.#revocations.inc({ result: "success" });
    ledger.forget(credential);
    if (!offered || lost || !lease.revocable) return;
    runtime.events.normal(EXTERNAL_SECRETS, subject, "Revoked", `credential ${id} was revoked, since no Pod uses it.`);
    runtime.log.info({ kind: EXTERNAL_SECRETS.kind, object: job.key }, `revoked credential ${id}`);
  }

  /** Whether nothing uses it, and the grace has passed since that was first seen. */
  async #hasBeenUnused(pass: Pass, credential: Credential): Promise<boolean> {
    const { job, ledger, survey, subject, hindrance } = pass;
    const memory = this.#memoryOf(pass, credential);
    memory.isOnlyCopied = false;
    const doubt = hindrance ?? (await survey.doubtAbout(credential));
    const { pods, copies } = doubt ? { pods: [], copies: [] } : await survey.usersOf(credential);
    memory.isOnlyCopied = pods.length === 0 && copies.length > 0;
    const users = doubt ? [doubt] : [...pods, ...copies];
    const now = Date.now();
    credential.unusedSince = users.length > 0 ? undefined : (credential.unusedSince ?? now);
    if (credential.unusedSince !== undefined) {
      const left = credential.unusedSince + ledger.settings.graceMs - now;
      if (left > 0) job.after(left + 1);
      return left <= 0;
    }
    const waited = now - (credential.target.movedAt ?? now);
    job.after(Math.min(Math.max(waited / 10, POLL_MS.least), POLL_MS.most));
    const more = users.length > LISTED_USERS ? ` and ${users.length - LISTED_USERS} more` : "";
    const message = `credential ${credential.id} is not revoked yet, because of ${users.slice(0, LISTED_USERS).join(", ")}${more}.`;
    if (memory.waitingFor !== message && credential.lease.revocable)
      this.context.runtime.events.normal(EXTERNAL_SECRETS, subject, "RevocationWaiting", message);
    memory.waitingFor = message;
    return false;
  }

  /** Between renewals, it asks whether someone else has revoked the credential. */
  async #renew(pass: Pass, credential: Credential): Promise<void> {
    const { runtime, sources, options } = this.context;
    const { renew, isGone } = await sources.issuerOf(credential.generator);
    if (!renew || !isGone || !credential.lease.revocable) return;
    const memory = this.#memoryOf(pass, credential);
    const nextCheck = () => (memory.checkedAt ?? credential.at) + (options.leaseCheckInterval || Infinity);
    const now = Date.now();
    const isDue = renewalTimeOf(credential.lease) <= now;
    if (isDue || nextCheck() <= now) {
      const lease = isDue ? await renew(credential.lease) : !(await isGone(credential.lease)) && credential.lease;
      memory.checkedAt = now;
      if (!lease) {
        credential.lost = true;
        const message = `credential ${credential.id} has ended, or someone else revoked it.`;
        runtime.events.warning(EXTERNAL_SECRETS, pass.subject, "LeaseLost", message);
        pass.job.after(POLL_MS.least);
        return;
      }
      credential.lease = lease;
    }
    const next = Math.min(renewalTimeOf(credential.lease), nextCheck());
    if (next < Infinity) pass.job.after(next - Date.now() + 1);
  }

  #memoryOf({ job }: Pass, { id }: Credential): Memory {
    const memories = this.#memories.get(job.key) ?? new Map<string, Memory>();
    const memory = memories.get(id) ?? {};
    this.#memories.set(job.key, memories.set(id, memory));
    return memory;
  }
}

/** The part of a ledger that the Secret's annotations show. */
const noteworthy = ({ credentials }: Ledger): string =>
  JSON.stringify(credentials.map(({ id, lost, lease }) => [id, lost, lease.credential, lease.login]));
