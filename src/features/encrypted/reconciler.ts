import type { Job } from "../../converge/controller.ts";
import type { Runtime } from "../../converge/runtime.ts";
import type { Reconciler, Report, Result } from "../../converge/serve.ts";
import { condition } from "../../converge/status.ts";
import { annotateCommand } from "../../converge/target.ts";
import { objectTopic } from "../../converge/topics.ts";
import type { Cache } from "../../kube/cache.ts";
import { Problem } from "../../problem.ts";
import { ALLOWED_NAMESPACES, mayUse } from "./access.ts";
import { decryptAll, DecryptionFailed } from "./decrypt.ts";
import type { Keyrings } from "./keyrings.ts";
import { CONFIGS, ENCRYPTED_SECRETS, type Config, type EncryptedSecret } from "./schema.ts";

const MANAGED = "sealwright.dev/managed";

/** Asks the Writer for each EncryptedSecret's Secret. */
export class EncryptedReconciler implements Reconciler<EncryptedSecret> {
  constructor(
    private readonly runtime: Runtime,
    readonly cache: Cache<EncryptedSecret>,
    private readonly configs: Cache<Config>,
    private readonly keyrings: Keyrings,
  ) {}

  readonly isPending = ({ metadata, status }: EncryptedSecret): boolean =>
    !status || (status.observedGeneration ?? metadata.generation) !== metadata.generation;

  report(_object: EncryptedSecret, { problem, did }: Result<object>): Report {
    const status = {
      decrypted: problem ? undefined : true,
      failedToDecrypt: problem instanceof DecryptionFailed ? Object.fromEntries(problem.failures) : undefined,
      conditions: [condition("Ready", !problem, problem?.reason ?? "Decrypted", problem?.message)],
    };
    return { status, event: did === undefined ? problem : { reason: "Decrypted", message: did } };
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

  async reconcile(job: Job, object: EncryptedSecret): Promise<string | undefined> {
    const { data = {}, type, encryptionConfigRef } = object;
    const candidates = await this.keyrings.candidates(job, this.#configFor(job, encryptionConfigRef.name));
    const labels = { ...object.metadata.labels, encryptionConfigRef: encryptionConfigRef.name };
    const target = { kind: "Secret", namespace: job.namespace, name: job.name } as const;
    const { did } = await this.runtime.writer.converge(job, {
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
    return did;
  }
}
