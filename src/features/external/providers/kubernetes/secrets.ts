import { isUtf8 } from "node:buffer";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { holdValues, transiently } from "../../../../budget/current.ts";
import { heldBy } from "../../../../converge/managed-fields.ts";
import { missingKeys } from "../../../../converge/target.ts";
import { canonical, dig, jsonOf, mapValues, reencoded } from "../../../../formats/json.ts";
import type { DataObject } from "../../../../kube/objects.ts";
import { isLabelKey, isLabelValue } from "../../../../kube/selector.ts";
import { isTrackingAnnotation, isTrackingLabel } from "../../../../kube/tracking.ts";
import { Problem } from "../../../../problem.ts";
import type { Connection } from "../../../../remote/connection.ts";
import type { Reply } from "../../../../remote/http.ts";
import { strings } from "../../../../remote/references.ts";
import type { Values } from "../../values/keys.ts";
import { documentOf, objectIn, payloadOf } from "../documents.ts";
import { holderOf, pushOptions, tagsFor } from "../marks.ts";
import { Remarks, type Provider, type Push, type RemoteSecret, type RemoteSnapshot } from "../provider.ts";
import { openRemote } from "./remote.ts";
import { mayGetSecrets } from "./rights.ts";
import { NO_CREATION, type KubernetesConfig } from "./schema.ts";

const optionsSchema = z.strictObject({
  sourceMergePolicy: z.enum(["Merge", "Replace"]).optional(),
  targetMergePolicy: z.enum(["Merge", "Replace", "Ignore"]).optional(),
  labels: strings.optional(),
  annotations: strings.optional(),
  remoteNamespace: z.string().optional(),
});
type Options = z.infer<typeof optionsSchema>;

const secretReply = z.object({
  kind: z.literal("Secret").optional(),
  metadata: z.object({ name: z.string() }),
  data: strings.optional(),
});
/** What a successful answer to each verb holds. Anything else comes from a proxy or another server. */
const replies = {
  get: secretReply,
  create: secretReply,
  update: secretReply,
  list: z.object({ items: z.array(secretReply) }),
  delete: z.union([secretReply, z.object({ status: z.literal("Success") })]),
};

const dataOf = (secret: DataObject | undefined): Values =>
  mapValues(Object.entries(secret?.data ?? {}), (text) => Buffer.from(text, "base64"));
const encoded = (data: Values) => Object.fromEntries(mapValues(data, (value) => value.toString("base64")));

export async function connectSecrets(config: KubernetesConfig, connection: Connection): Promise<Provider> {
  const { access, environment } = connection;
  const remote = await openRemote(config, connection);
  const home = config.remoteNamespace;
  const remarks = new Remarks();
  const locate = (key: string, namespace = home) => {
    if (![key, namespace].every((name) => /^[a-z0-9*_][a-z0-9*.-]*$/.test(name))) {
      throw new Problem("InvalidSpec", "the key must be a Secret's name, and remoteNamespace a namespace's.");
    }
    return `${namespace}/${key}`;
  };
  const collection = (namespace: string) => `api/v1/namespaces/${namespace}/secrets`;

  function accepted(reply: Reply, verb: keyof typeof replies, namespace: string): unknown {
    const body: unknown = JSON.parse(reply.body ?? "null");
    if (reply.status < 300 && replies[verb].safeParse(body).success) return body;
    if (reply.status === 403) {
      throw new Problem(
        "Denied",
        `permission denied (403). The identity needs "${verb}" on secrets in namespace ${namespace}.`,
      );
    }
    throw new Problem(
      "InvalidReply",
      `the API server gave an unexpected answer (${reply.status}) to "${verb}" in namespace ${namespace}.`,
    );
  }

  function guarded(secret: DataObject): DataObject {
    if (!environment.isKeyMaterial(secret)) return secret;
    throw new Problem("KeyMaterial", "that Secret is key material, which no store hands out or changes.");
  }

  async function get(name: string, namespace = home): Promise<DataObject | undefined> {
    locate(name, namespace);
    const reply = await remote.send("GetSecret", "GET", `${collection(namespace)}/${name}`);
    // A proxy's 404 is not absence, and neither is the API server's for a path that it does not serve.
    if (reply.status === 404 && dig(reply.body, "details", "kind") === '"secrets"') return undefined;
    return guarded(accepted(reply, "get", namespace) as DataObject);
  }

  async function open(name: string, spec: unknown): Promise<RemoteSnapshot> {
    const options = pushOptions(optionsSchema, spec);
    if (options.remoteNamespace && !access.anyPath) {
      throw new Problem("Forbidden", "metadata.spec.remoteNamespace needs a ClusterSecretStore without allowed-paths.");
    }
    const namespace = options.remoteNamespace || home;
    const live = await get(name, namespace);
    const path = `${collection(namespace)}/${name}`;
    const won = (reply: Reply, verb: keyof typeof replies) =>
      reply.status !== 409 && accepted(reply, verb, namespace) !== undefined;
    const save = async (next: DataObject) =>
      live
        ? won(await remote.send("UpdateSecret", "PUT", path, { fieldManager: "sealwright" }, next), "update")
        : won(
            await remote.send("CreateSecret", "POST", collection(namespace), { fieldManager: "sealwright" }, next),
            "create",
          );
    return {
      holder: live ? holderOfSecret(live) : "nobody",
      has: (property) => live !== undefined && (!property || dataOf(live).has(property)),
      read: () => live && remoteSecretOf(dataOf(live)),
      identity: () => Promise.resolve(live?.metadata.uid ?? path),
      put(pushes, mark) {
        const holder = live && holderOfSecret(live);
        const blank = { apiVersion: "v1", kind: "Secret", metadata: { name, namespace } };
        const next = guarded(pushes.reduce((secret, push) => pushed(secret, push, options), live ?? blank));
        next.type ??= typeFor(pushes, dataOf(next));
        environment.checkType(next.type);
        Object.assign((next.metadata.annotations ??= {}), tagsFor(typeof holder === "object" ? holder : mark));
        // A Secret that External Secrets Operator pushed gains our mark only with a change that is due anyway.
        return live && isDeepStrictEqual(contentOf(next), contentOf(live)) ? undefined : () => save(next);
      },
      async remove(property) {
        if (!live) return true;
        const data = dataOf(live);
        if (property) data.delete(property);
        const annotations = { ...live.metadata.annotations, ...tagsFor({}) };
        if (property && data.size > 0)
          return save({ ...live, metadata: { ...live.metadata, annotations }, data: encoded(data) });
        const { uid, resourceVersion } = live.metadata;
        return won(
          await remote.send("DeleteSecret", "DELETE", path, {}, { preconditions: { uid, resourceVersion } }),
          "delete",
        );
      },
    };
  }

  return {
    remarks,
    creation: { refused: NO_CREATION },
    locate: (key) => locate(key),
    open,
    countsAsDeleted: ({ entry, onlyProperty }) => entry === "extract" && !onlyProperty,
    validate: () => mayGetSecrets(remote, home),
    async read(key, { metadata }) {
      const secret = await get(key);
      if (!secret || !metadata) return secret && remoteSecretOf(dataOf(secret));
      const { labels, annotations } = secret.metadata;
      return remoteSecretOf(
        mapValues(Object.entries({ annotations, labels }), (map) => Buffer.from(map ? canonical(jsonOf(map)) : "null")),
        true,
      );
    },
    async find({ tags, name: pattern, path = "" }, wanted) {
      const pairs = Object.entries(tags ?? {});
      if (!pairs.every(([key, value]) => isLabelKey(key) && isLabelValue(value))) {
        throw new Problem("InvalidSpec", "find.tags must be valid labels.");
      }
      const query = { labelSelector: pairs.map((pair) => pair.join("=")).join(), limit: "50", continue: "" };
      const found: Values = new Map();
      do {
        // A list brings every Secret of the namespace, and only those that are wanted are kept.
        const reply = await transiently(() => remote.send("ListSecrets", "GET", collection(home), query));
        const page = accepted(reply, "list", home) as { items: DataObject[]; metadata?: { continue?: string } };
        for (const secret of page.items) {
          const { name } = secret.metadata;
          // A path alone finds nothing under External Secrets Operator, so only there does it narrow the search.
          if (environment.isKeyMaterial(secret) || !(tags ?? pattern ?? name.startsWith(path))) continue;
          const matches = await wanted(name, `${home}/${name}`);
          if (!matches && !(tags && access.mayRead(`${home}/${name}`))) continue;
          if (!matches || !name.startsWith(path))
            remarks.corrections.add(
              "find now ignores its path, and its name beside tags. Narrow it with one of the two.",
            );
          const data = holdValues(dataOf(secret));
          if ([...data.values()].every(isUtf8)) found.set(name, payloadOf(data));
          else
            remarks.omissions.add(`Secret "${name}" holds bytes that are not UTF-8. Read it with data[] or extract.`);
        }
        query.continue = page.metadata?.continue ?? "";
      } while (query.continue);
      return found;
    },
  };
}

/** @param nested whether the values are JSON objects, which the whole then holds as such. */
function remoteSecretOf(data: Values, nested = false): RemoteSecret {
  const property = (name: string) => {
    const [, key = "", path] = /^([^.]+)\.(.+)$/s.exec(name) ?? [];
    const outer = data.get(key);
    return data.get(name) ?? (outer && path ? documentOf(outer).property(path) : undefined);
  };
  return {
    whole: () =>
      nested
        ? Buffer.from(`{${Array.from(data, ([key, json]) => `"${key}":${json.toString()}`).join()}}`)
        : payloadOf(data),
    property,
    fields(name) {
      const value = name ? property(name) : undefined;
      if (!value) return name ? undefined : data;
      // Strings stay quoted here, as they do under External Secrets Operator.
      return mapValues(objectIn(value, "so it cannot be extracted"), (field) => Buffer.from(reencoded(field)));
    },
  };
}

/** External Secrets Operator leaves no mark on what it pushes, but the API server records it as the data's writer. */
function holderOfSecret({ metadata }: DataObject): Exclude<RemoteSnapshot["holder"], "nobody"> {
  const holder = holderOf(new Map(Object.entries(metadata.annotations ?? {})));
  const upstream = metadata.managedFields?.some(
    ({ manager, fieldsV1 }) => manager === "external-secrets" && fieldsV1?.["f:data"],
  );
  return holder === "stranger" && upstream ? {} : holder;
}

/** The source's type, unless the pushed keys alone would not make a valid Secret of that type. */
function typeFor(pushes: readonly Push[], data: Values): string | undefined {
  const type = pushes[0]?.source.type;
  const isPartOfToken = /kubernetes\.io\/.*token$/.test(type ?? "") && pushes.every(({ property }) => property);
  return isPartOfToken || missingKeys(type, data).length > 0 ? undefined : type;
}

function pushed(secret: DataObject, { value, property, source }: Push, options: Options): DataObject {
  if (!property && Buffer.isBuffer(value)) {
    throw new Problem(
      "InvalidSpec",
      "pushing one key to a Secret needs remoteRef.property, as the key to put it under.",
    );
  }
  const data = Buffer.isBuffer(value) || property ? dataOf(secret).set(property ?? "", payloadOf(value)) : value;
  const merged = (field: "labels" | "annotations") => {
    const offered = { ...(options.sourceMergePolicy !== "Replace" && source[field]), ...options[field] };
    const policy = options.targetMergePolicy;
    const isTracking = field === "labels" ? isTrackingLabel : isTrackingAnnotation;
    const kept = Object.entries(secret.metadata[field] ?? {}).filter(([key, text]) =>
      isTracking(key) ? source.tracking?.[field][key] !== text || !wasPushed(secret, field, key) : policy !== "Replace",
    );
    return { ...Object.fromEntries(kept), ...(policy !== "Ignore" && offered) };
  };
  return {
    ...secret,
    metadata: { ...secret.metadata, labels: merged("labels"), annotations: merged("annotations") },
    data: encoded(data),
  };
}

/** Whether a push wrote this label or annotation, as older releases and External Secrets Operator did with tracking marks. */
function wasPushed({ metadata }: DataObject, field: "labels" | "annotations", key: string): boolean {
  return ["sealwright", "external-secrets"].some((manager) => heldBy(metadata, manager)?.[field].includes(key));
}

function contentOf({ metadata, data }: DataObject) {
  return [{ ...data }, { ...metadata.labels }, { ...metadata.annotations, ...tagsFor({ namespace: "any" }) }];
}
