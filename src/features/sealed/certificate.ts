import { CERTIFICATE_CONFIG_MAP } from "../../converge/guard.ts";
import { BACKUP_TOPIC } from "../../converge/key-backup.ts";
import { RepairLimiter } from "../../converge/repair-limiter.ts";
import type { Runtime } from "../../converge/runtime.ts";
import { CONFIG_MAPS, keyOf, type DataObject } from "../../kube/objects.ts";
import { Problem } from "../../problem.ts";
import { KEYS_TOPIC } from "./key-keeper.ts";
import type { Keyring } from "./keyring.ts";

/** A certificate that is dated in the future takes over with no event to say so. */
const RECHECK_MS = 60_000;

/** Keeps the sealing certificate in a ConfigMap, where it can be read without a way through to the operator. */
export function publishCertificate(runtime: Runtime, keyring: Keyring): void {
  const { client, namespace } = runtime;
  const place = { namespace, name: CERTIFICATE_CONFIG_MAP };
  const cache = runtime.watch<DataObject>(CONFIG_MAPS, {
    namespaces: [namespace],
    fieldSelector: `metadata.name=${place.name}`,
  });
  cache.onChange(({ next }) => (keyring.published = next?.data?.fingerprint));
  const limiter = new RepairLimiter();
  const controller = runtime.control({
    kind: "SealingCertificate",
    cache,
    async reconcile(job) {
      job.dependsOn(KEYS_TOPIC);
      job.dependsOn(BACKUP_TOPIC);
      job.after(RECHECK_MS);
      const key = keyring.sealingKey();
      if (!key) return { state: "skipped", why: "there is no sealing key" };
      const data = { "cert.pem": key.certificate, fingerprint: key.privateKey.fingerprint };
      const live = cache.get(place);
      if (live?.data?.["cert.pem"] === key.certificate && live.data.fingerprint === data.fingerprint)
        return { state: "ready" };
      if (live && limiter.delay(data.fingerprint) > 0)
        throw new Problem(
          "Contested",
          `something keeps changing ConfigMap "${keyOf(place)}". Installs with different keys need different namespaces.`,
        );
      cache.observe(
        await (live
          ? client.patch(CONFIG_MAPS, place, { data })
          : client.create(CONFIG_MAPS, { metadata: place, data })),
      );
      if (live) limiter.count(data.fingerprint);
      return { state: "ready", did: `published the certificate of ${data.fingerprint}` };
    },
  });
  controller.enqueue(keyOf(place));
}
