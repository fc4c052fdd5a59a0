import { controllerOfKind } from "../../converge/owned.ts";
import { readRecord } from "../../converge/record.ts";
import { inBatches, type ClusterReader, type OperatorSettings } from "../../inspect/cluster-reader.ts";
import { error, type Remark } from "../../inspect/finding.ts";
import { flowOf, group } from "../../inspect/flow.ts";
import { failed, healthOf, READY, type Health } from "../../inspect/health.ts";
import type { Flow, Inspector, LineageNode } from "../../inspect/inspector.ts";
import { keyOf, SECRETS, type ObjectMeta } from "../../kube/objects.ts";
import type { Manifest } from "../../manifests/manifest.ts";
import { HEALTHY, SOPS_SECRETS, SUSPENDED, type SopsSecret } from "./schema.ts";

/** The form of our failures in `status.message`. sops-secrets-operator's have no colon. */
const FAILURE = /^(\w+): (.*)$/s;

export const inspector: Inspector = {
  files: {
    mentions: /ENC\[AES256_GCM|AGE-SECRET-KEY-/,
    check: async (source) => (await import("./files/check.ts")).checkSource(source),
  },
  check: checkIsEncrypted,
  claims(manifest) {
    const templates = manifest.kind === SOPS_SECRETS.kind ? manifest.node(["spec", "secretTemplates"]) : undefined;
    return [...(templates?.kind === "sequence" ? templates.items.keys() : [])].map((index) => {
      const path = ["spec", "secretTemplates", index, "name"];
      return { name: manifest.text(path) ?? "", path };
    });
  },
  flows,
  originKinds: [SOPS_SECRETS.kind],
  async trace(cluster, { kind, namespace, name }) {
    const all = kind === "Secret" ? await flows(cluster, namespace) : [];
    return (await all.find(({ declaredBy }) => declaredBy === name)?.explain?.([])) ?? [];
  },
};

function* checkIsEncrypted(manifest: Manifest): Generator<Remark> {
  if (manifest.kind !== SOPS_SECRETS.kind || manifest.node(["sops"])) return;
  const cure = "Encrypt it with: sops encrypt --encrypted-suffix Templates -i FILE";
  if (manifest.node(["spec", "secretTemplates"]) && !manifest.source.text.includes("ENC[AES256_GCM"))
    yield error("plaintext-secret", ["spec", "secretTemplates"], `this SopsSecret is not encrypted. ${cure}`);
}

async function flows(cluster: ClusterReader, namespace?: string): Promise<Flow[]> {
  const { features = [] } = cluster.options.settingsOf("sops") as OperatorSettings & { features?: string[] };
  const isOn = features.includes("sops");
  const { items } = await cluster.list<SopsSecret>(SOPS_SECRETS, namespace, { quiet: !isOn });
  if (items.length === 0) return [];
  const secrets = await cluster.list(SECRETS);
  const owned = group(
    secrets.items.flatMap(({ metadata }) => {
      const owner = controllerOfKind(metadata, SOPS_SECRETS);
      return owner ? [[keyOf({ ...metadata, name: owner.name }), metadata.name] as const] : [];
    }),
  );
  const rows = items.flatMap((object) => {
    const names = owned.get(keyOf(object.metadata)) ?? [];
    const made = names.map((name) => secrets.get({ ...object.metadata, name })?.metadata);
    // Unless the feature is known to run, an object may well be sops-secrets-operator's.
    if (!isOn && !showsOurWork(object, made)) return [];
    return (names.length > 0 ? names : [""]).map((secret) => ({ object, secret }));
  });
  return inBatches(rows, ({ object, secret }) =>
    flowOf(cluster, SOPS_SECRETS, object, {
      secret,
      reported: healthOfSopsSecret(object),
      sources: (node, metadata) => keysOf(object, node, metadata),
    }),
  );
}

const showsOurWork = ({ status = {} }: SopsSecret, secrets: (ObjectMeta | undefined)[]): boolean =>
  status.observedGeneration !== undefined ||
  FAILURE.test(status.message ?? "") ||
  secrets.some((secret) => readRecord(secret).size > 0);

/** sops-secrets-operator's CRD keeps only the message. */
function healthOfSopsSecret(object: SopsSecret): Health {
  const { message, conditions } = object.status ?? {};
  if (conditions !== undefined || !message) return healthOf(object);
  if (message === HEALTHY) return READY;
  if (message === SUSPENDED) return failed({ reason: "Paused", message: "writes are paused by spec.suspend." });
  const [, reason = "DecryptionFailed", cause = message] = FAILURE.exec(message) ?? [];
  return failed({ reason, message: cause });
}

/** The key that opened the file, by its Secret's record, or else all of the file's recipients. */
async function keysOf(object: SopsSecret, next: LineageNode, secret: ObjectMeta | undefined): Promise<LineageNode[]> {
  const [{ readMetadata }, { listRecipients }, { fingerprintOf }] = await Promise.all([
    import("./format/metadata.ts"),
    import("./keys/data-key.ts"),
    import("./keys/keyring.ts"),
  ]);
  let recipients;
  try {
    recipients = readMetadata(object.sops).groups.flat();
  } catch {
    // The object's own message says what is wrong with its entry.
    return [];
  }
  const signedWith = readRecord(secret).get(`${SOPS_SECRETS.kind}/${object.metadata.name}`)?.signedWith;
  const used = recipients.filter(({ name }) => next.state === "Ready" && signedWith?.includes(fingerprintOf(name)));
  const others = recipients.filter((recipient) => !used.includes(recipient));
  if (used.length === 0) return [{ kind: "SOPS recipients", name: listRecipients(others), children: [next] }];
  const detail = others.length > 0 ? `also encrypted for ${listRecipients(others)}` : undefined;
  return [{ kind: "SOPS key", name: listRecipients(used), detail, children: [next] }];
}
