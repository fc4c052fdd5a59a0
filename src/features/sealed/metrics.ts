import { Counter, Gauge, Histogram, type Registry } from "prom-client";
import manifest from "../../../package.json" with { type: "json" };
import type { Cache } from "../../kube/cache.ts";
import type { KeyKeeper } from "./key-keeper.ts";
import type { SealedSecret } from "./schema.ts";

/** Sealed Secrets' own names, so that its alerts and dashboards go on working. */
const UPSTREAM = "sealed_secrets_controller_";

export type SealedMetrics = ReturnType<typeof createMetrics>;

export function createMetrics(registry: Registry) {
  const registers = [registry];
  const counter = (name: string, help: string, labelNames: string[] = []) =>
    new Counter({ name, help, labelNames, registers });
  new Gauge({ name: `${UPSTREAM}build_info`, help: "The running version.", labelNames: ["revision"], registers }).set(
    { revision: manifest.version },
    1,
  );
  return {
    decryptions: counter("sealwright_rsa_decryptions_total", "RSA decryptions attempted."),
    unsealRequests: counter(`${UPSTREAM}unseal_requests_total`, "Turns of work on SealedSecrets."),
    unsealErrors: counter(`${UPSTREAM}unseal_errors_total`, "Turns that failed.", ["reason", "namespace"]),
    httpRequests: counter(`${UPSTREAM}http_requests_total`, "Requests to the sealing routes.", [
      "path",
      "code",
      "method",
    ]),
    httpDuration: new Histogram({
      name: `${UPSTREAM}http_request_duration_seconds`,
      help: "Time taken by the sealing routes.",
      labelNames: ["path", "method"],
      registers,
    }),
  };
}

export function exportKeys(registry: Registry, keeper: KeyKeeper, isLeading: () => boolean): void {
  const { keyring } = keeper;
  const gauge = (name: string, help: string, read: () => number) =>
    new Gauge({
      name,
      help,
      registers: [registry],
      collect() {
        this.set(read());
      },
    });
  gauge("sealwright_sealing_keys", "Sealing keys in use.", () => keyring.keys.length);
  gauge("sealwright_sealing_key_age_seconds", "Age of the key that seals, or 0 if there is none.", () => {
    const key = keyring.sealingKey();
    return key ? Math.max(Date.now() - keyring.timeOf(key), 0) / 1000 : 0;
  });
  gauge(
    "sealwright_sealing_key_expiry_timestamp_seconds",
    "When the sealing certificate expires.",
    () => (keyring.sealingKey()?.notAfter ?? 0) / 1000,
  );
  gauge(
    "sealwright_sealing_keys_without_backup",
    "Sealing keys in use that were never backed up.",
    () => keeper.withoutBackup().length,
  );
  new Gauge({
    name: "sealwright_key_wrap_failing",
    help: "1, with the cause, while a sealing key cannot be wrapped or unwrapped.",
    labelNames: ["cause"],
    registers: [registry],
    collect() {
      this.reset();
      const problem = keeper.lockProblem ?? (isLeading() ? keeper.obstacle : undefined);
      const cause = problem?.reason === "KmsError" ? problem.message : "";
      this.set({ cause }, cause ? 1 : 0);
    },
  });
}

export function exportConditions(registry: Registry, cache: Cache<SealedSecret>): void {
  new Gauge({
    name: `${UPSTREAM}condition_info`,
    help: "The Synced condition of each SealedSecret: 1 for True, -1 for False, 0 for Unknown.",
    labelNames: ["namespace", "name", "condition", "ss_app_kubernetes_io_instance"],
    registers: [registry],
    collect() {
      this.reset();
      for (const { metadata, status } of cache.values()) {
        const synced = status?.conditions?.find(({ type }) => type === "Synced")?.status;
        const { namespace, name, labels } = metadata;
        const series = {
          namespace,
          name,
          condition: "Synced",
          ss_app_kubernetes_io_instance: labels?.["app.kubernetes.io/instance"] ?? "",
        };
        if (synced) this.set(series, synced === "True" ? 1 : synced === "False" ? -1 : 0);
      }
    },
  });
}
