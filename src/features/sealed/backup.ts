// Puts the sealing keys in the operator's backup, in the clear under age, so that it outlives the KMS too.
import { problemOf } from "../../converge/errors.ts";
import { BACKUP_CONFIG_MAP, SEALING_KEY_LABEL } from "../../converge/guard.ts";
import { BACKUP_TOPIC, subjectOfKey, type KeyBackup } from "../../converge/key-backup.ts";
import type { Runtime } from "../../converge/runtime.ts";
import type { DataObject } from "../../kube/objects.ts";
import { Problem } from "../../problem.ts";
import { KEYS_TOPIC, type KeyKeeper } from "./key-keeper.ts";

export function backUpKeys(runtime: Runtime, backup: KeyBackup, keeper: KeyKeeper, prefix: string): void {
  backup.cover(keeper.namespace);
  backup.leave(
    ({ namespace, name, labels = {} }) =>
      namespace === keeper.namespace && (SEALING_KEY_LABEL in labels || name === prefix),
  );

  function save(fingerprint: string, secret: DataObject): Promise<boolean> {
    return backup.save({
      subject: subjectOfKey(fingerprint),
      // A key that has been retired must not come back active.
      version: secret.metadata.labels?.[SEALING_KEY_LABEL] ?? "active",
      keep: 1,
      secret: () => keeper.inTheClear(secret),
    });
  }

  const controller = runtime.control({
    kind: "SealingKeyBackup",
    async reconcile(job) {
      job.dependsOn(KEYS_TOPIC);
      job.dependsOn(BACKUP_TOPIC);
      await keeper.settled();
      const saved: string[] = [];
      let problem: Problem | undefined;
      for (const [fingerprint, secret] of keeper.distinctSecrets()) {
        const { name } = secret.metadata;
        try {
          if (await save(fingerprint, secret)) saved.push(name);
        } catch (error) {
          const { reason, message } = problemOf(error);
          problem ??= new Problem(reason, `sealing key "${name}" cannot be saved in ${BACKUP_CONFIG_MAP}: ${message}`);
        }
      }
      keeper.backupProblem = problem;
      if (problem) return { state: "failed", problem };
      return { state: "ready", did: saved.length > 0 ? `backed up ${saved.join(", ")}` : undefined };
    },
  });
  controller.enqueue(keeper.namespace);
}
