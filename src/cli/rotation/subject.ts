// What `sealwright rotate` would rotate, or why it cannot. Nothing here writes.
import { RECREATE } from "../../converge/desired.ts";
import { originalOf } from "../../converge/guard.ts";
import { readRecord } from "../../converge/record.ts";
import { readTarget } from "../../converge/references.ts";
import { describe, type Target, type TargetName } from "../../converge/target.ts";
import { CREATE_KEYS, createAnnotation } from "../../features/external/api/annotations.ts";
import { externalSecretSpec } from "../../features/external/api/external-secret.ts";
import { parse } from "../../features/external/api/read.ts";
import { EXTERNAL_SECRETS } from "../../features/external/api/resources.ts";
import { targetKindOf } from "../../features/external/support.ts";
import type { ExternalSecret } from "../../features/external/sync/context.ts";
import { readNote, type Note } from "../../features/external/sync/note.ts";
import { isRotatable } from "../../features/external/sync/rotatable.ts";
import { SEALED_SECRETS } from "../../features/sealed/schema.ts";
import { pausedAt } from "../../inspect/health.ts";
import { MultilineError } from "../../formats/text.ts";
import type { Client } from "../../kube/client.ts";
import { hasStatus } from "../../kube/errors.ts";
import { keyOf, SECRETS } from "../../kube/objects.ts";

export interface Subject {
  object: ExternalSecret;
  target: TargetName;
  before: Target;
  /** The generators and the places in stores that get new values. */
  sources: string[];
}

type Name = Pick<TargetName, "namespace" | "name">;

export const noteOn = (live: Target | undefined, { metadata }: ExternalSecret): Note =>
  readNote(readRecord(live?.metadata).get(`ExternalSecret/${metadata.name}`)?.note);

export async function findSubject(client: Client, asked: Name): Promise<Subject> {
  const object = (await client.get<ExternalSecret>(EXTERNAL_SECRETS, asked)) ?? (await makerOf(client, asked));
  const refusal = (why: string) => new Error(`ExternalSecret ${keyOf(object.metadata)} is not rotated: ${why}`);
  const spec = parse(externalSecretSpec, object.spec);
  const kind = targetKindOf(spec);
  if (!kind || spec.target.creationPolicy === "None") throw refusal("it writes no Secret");
  const target = { kind, namespace: asked.namespace, name: spec.target.name || object.metadata.name };
  const before = await readTarget(client, target);
  if (!before) throw refusal(`${describe(target)} does not exist yet. See: sealwright explain ${keyOf(target)}`);
  const pause = pausedAt(object.metadata, before.metadata);
  if (pause) throw refusal(pause.message);
  const recreate = before.metadata.annotations?.[RECREATE] ?? object.metadata.annotations?.[RECREATE];
  if (before.immutable && recreate !== "always")
    throw refusal(`${describe(target)} is immutable. To allow recreating it, set ${RECREATE}: always`);

  const note = noteOn(before, object);
  const generators = (spec.dataFrom ?? []).flatMap(({ sourceRef }) => sourceRef?.generatorRef ?? []);
  const created = (spec.data ?? []).filter(({ secretKey, remoteRef }) =>
    isRotatable(object, note, secretKey, remoteRef),
  );
  const sources = [
    ...generators.map(({ kind, name }) => `${kind} ${name}`),
    ...created.map(({ remoteRef: { key, property } }) => (property ? `${key}#${property}` : key)),
  ];
  if (sources.length > 0) return { object, target, before, sources: [...new Set(sources)] };
  const byHand = `Change the value in the store, then run: sealwright refresh ${keyOf(object.metadata)}`;
  throw refusal(
    createAnnotation(object) === "true"
      ? `no value of it is known to be one that Sealwright created. List those that may be replaced in ${CREATE_KEYS}. ${byHand.replace("Change", "Or change")}`
      : `Sealwright made none of its values. ${byHand}`,
  );
}

/** The ExternalSecret that writes a Secret. For any other Secret, it throws with what to do instead. */
async function makerOf(client: Client, asked: Name): Promise<ExternalSecret> {
  const { namespace } = asked;
  const secret = (await client.get(SECRETS, asked))?.metadata;
  const original = originalOf(secret);
  if (original) throw new Error(`Secret ${keyOf(asked)} is a mirror. Run: sealwright rotate ${keyOf(original)}`);
  const writers = [...readRecord(secret).keys()];
  const named = (kind: string) =>
    writers.flatMap((each) => (each.startsWith(`${kind}/`) ? each.split("/").slice(1) : []));
  const [name, ...others] = named(EXTERNAL_SECRETS.kind);
  if (others.length > 0)
    throw new Error(`several ExternalSecrets write Secret ${keyOf(asked)}. Name one: ${[name, ...others].join(", ")}`);
  const object = name && (await client.get<ExternalSecret>(EXTERNAL_SECRETS, { namespace, name }));
  if (object) return object;

  const fromGit = (kind: string, command: string) =>
    new MultilineError([
      `${keyOf(asked)} comes from ${kind}, so its values are in Git. Put the new value in its file, then commit and apply that:`,
      `  ${command}`,
    ]);
  const sealed = await client
    .get(SEALED_SECRETS, asked)
    .catch((error: unknown) => (hasStatus(error, 403) ? undefined : Promise.reject(error as Error)));
  if (sealed || named(SEALED_SECRETS.kind).length > 0) throw fromGit("a SealedSecret", "sealwright set FILE KEY");
  if (named("EncryptedSecret").length > 0)
    throw fromGit("an EncryptedSecret", "sealwright update -c CONFIG -f FILE --from-literal KEY=VALUE");
  if (named("SopsSecret").length > 0) throw fromGit("a SopsSecret", "sops edit FILE");
  throw new Error(
    `no ExternalSecret is named ${keyOf(asked)}, or makes a Secret of that name. See: sealwright status -A`,
  );
}
