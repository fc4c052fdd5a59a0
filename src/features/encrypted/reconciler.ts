import type { Job, Verdict } from "../../converge/controller.ts";
import type { Runtime } from "../../converge/feature.ts";
import { Problem, problemOf } from "../../converge/problem.ts";
import { annotateCommand } from "../../converge/target.ts";
import { objectTopic } from "../../converge/topics.ts";
import type { Outcome } from "../../converge/writer.ts";
import type { Cache } from "../../kube/cache.ts";
import { ALLOWED_NAMESPACES, mayUse } from "./access.ts";
import { decryptAll, DecryptionFailed } from "./decrypt.ts";
import type { Keyrings } from "./keyrings.ts";
import { readiness } from "./ready.ts";
import { CONFIGS, ENCRYPTED_SECRETS, type Config, type EncryptedSecret } from "./schema.ts";

const MANAGED = "sealwright.dev/managed";

export const isPending = ({ metadata, status }: EncryptedSecret): boolean =>
  !status || (status.observedGeneration ?? metadata.generation) !== metadata.generation;

/** Turns each EncryptedSecret into an order for the Writer, and the outcome into its status. */
export class EncryptedReconciler {
  constructor(
    private readonly runtime: Runtime,
    private readonly cache: Cache<EncryptedSecret>,
    private readonly configs: Cache<Config>,
    private readonly keyrings: Keyrings,
  ) {}

  async reconcile(job: Job): Promise<Verdict> {
    const object = this.cache.get(job);
    if (!object) return { state: "gone" };
    if (object.metadata.deletionTimestamp) return { state: "skipped", why: "it is being deleted" };
    const { did } = await this.#converge(job, object).catch(async (error: unknown) => {
      await this.#report(object, problemOf(error));
      throw error;
    });
    if (did) this.runtime.events.normal(ENCRYPTED_SECRETS, object, "Decrypted", did);
    await this.#report(object, undefined);
    return { state: "ready", did };
  }

  #configFor(job: Job, name: string): Config {
    const place = { namespace: this.keyrings.namespace, name };
    job.dependsOn(objectTopic(CONFIGS.kind, place));
    const config = this.configs.get(place);
    const named = `${CONFIGS.kind} "${place.namespace}/${name}"`;
    if (!config) {
      const cure = "Create it there, or point the operator's --encryption-namespace at its namespace.";
      throw (
        this.configs.failureOf(place.namespace) ?? new Problem("ConfigNotFound", `${named} does not exist. ${cure}`)
      );
    }
    if (mayUse(config, job.namespace)) return config;
    const cure = `An administrator can add it to the config's ${ALLOWED_NAMESPACES} annotation.`;
    throw new Problem("NamespaceNotAllowed", `namespace "${job.namespace}" may not use ${named}. ${cure}`);
  }

  async #converge(job: Job, object: EncryptedSecret): Promise<Outcome> {
    const { data = {}, type, encryptionConfigRef } = object;
    const candidates = await this.keyrings.candidates(job, this.#configFor(job, encryptionConfigRef.name));
    const labels = { ...object.metadata.labels, encryptionConfigRef: encryptionConfigRef.name };
    const target = { kind: "Secret", namespace: job.namespace, name: job.name } as const;
    return this.runtime.writer.converge(job, {
      target,
      origin: { resource: ENCRYPTED_SECRETS, object },
      inputs: JSON.stringify([data, type, labels, candidates.map(({ identity }) => identity)]),
      claim: (live) => ({
        hold: "sole",
        own: true,
        blockOwnerDeletion: true,
        create: true,
        adopt: live?.metadata.annotations?.[MANAGED] === "true",
        optIn: `To hand it over: ${annotateCommand(target, `${MANAGED}=true`)}`,
      }),
      resolve: async ({ previous }) => ({
        data: await decryptAll(data, candidates),
        // A type that was once set and is now left out goes back to Kubernetes' default.
        type: type || (previous?.content.type === undefined ? undefined : "Opaque"),
        labels,
      }),
    });
  }

  async #report(object: EncryptedSecret, problem: Problem | undefined): Promise<void> {
    if (problem) this.runtime.events.warning(ENCRYPTED_SECRETS, object, problem.reason, problem.message);
    await this.runtime.status.write(this.cache, object, {
      decrypted: problem ? undefined : true,
      failedToDecrypt: problem instanceof DecryptionFailed ? Object.fromEntries(problem.failures) : undefined,
      ...readiness(object, problem, "Decrypted"),
    });
  }
}
