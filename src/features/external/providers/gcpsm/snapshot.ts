// Pushing to Secret Manager.
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { Problem } from "../../../../problem.ts";
import { strings } from "../../../../remote/references.ts";
import { documentOf } from "../documents.ts";
import { afterPushes, afterRemoving, dottedPaths, hasProperty } from "../edits.ts";
import { holderOf, PLAIN_PUSHED_FROM, pushOptions, tagsFor } from "../marks.ts";
import type { Mark, RemoteSnapshot, Write } from "../provider.ts";
import { checkPayload, type Metadata, type Secret, type SecretManager } from "./api.ts";

const optionsSchema = z.strictObject({
  labels: strings.refine((labels) => !(PLAIN_PUSHED_FROM in labels), `${PLAIN_PUSHED_FROM} is reserved`).default({}),
  annotations: strings.default({}),
  mergePolicy: z.enum(["Replace", "Merge"]).default("Replace"),
  topics: z.array(z.string()).default([]),
  cmekKeyName: z.string().optional(),
  replicationLocation: z.string().optional(),
  replicationLocations: z.array(z.string()).default([]),
});
type Options = z.infer<typeof optionsSchema>;

export const disabledVersion = (cure: string): Problem =>
  new Problem("InvalidValue", `the version is disabled or destroyed. ${cure}.`);

/** Where a new secret is kept, and under which key. Neither can change later. */
export function placementOf({ parent }: SecretManager, options: Partial<Options> = {}): object {
  const { cmekKeyName, replicationLocation: one, replicationLocations: many = [] } = options;
  const encryption = cmekKeyName ? { customerManagedEncryption: { kmsKeyName: cmekKeyName } } : {};
  if (parent.includes("/locations/")) return encryption;
  const replicas = (many.length === 0 && one ? [one] : many).map((location) => ({ location, ...encryption }));
  return { replication: replicas.length > 0 ? { userManaged: { replicas } } : { automatic: encryption } };
}

const holderIn = (secret: Secret | undefined): RemoteSnapshot["holder"] =>
  secret ? holderOf(new Map(Object.entries(secret.labels))) : "nobody";

function metadataFor(secret: Secret | undefined, { labels, annotations, mergePolicy }: Options, mark: Mark): Metadata {
  // A secret that is shared, or was handed over, stays so.
  const namespace = secret ? secret.labels[PLAIN_PUSHED_FROM] : mark.namespace;
  const marks = tagsFor({ namespace }, PLAIN_PUSHED_FROM);
  return { labels: { ...labels, ...(mergePolicy === "Merge" && secret?.labels), ...marks }, annotations };
}

const writing = new Map<string, Promise<unknown>>();

/** Adding a version takes no precondition, so this process writes to each secret one at a time. */
async function inTurn(place: string, write: Write): Promise<boolean> {
  const turn = (writing.get(place) ?? Promise.resolve()).then(write, write);
  writing.set(place, turn);
  try {
    return await turn;
  } finally {
    if (writing.get(place) === turn) writing.delete(place);
  }
}

export async function openSecret(api: SecretManager, id: string, spec: unknown): Promise<RemoteSnapshot> {
  const options = pushOptions(optionsSchema, spec);
  const place = `${api.parent}/secrets/${id}`;
  const secret = await api.get(id);
  const latest = secret && (await api.access(id));
  const current = () => {
    if (latest === "disabled") throw disabledVersion("Enable it or add another, since a push would replace it");
    return latest?.value;
  };
  const addVersion = (value: Buffer) =>
    inTurn(place, async () => isDeepStrictEqual(await api.access(id), latest) && api.addVersion(id, value));

  return {
    holder: holderIn(secret),
    has: (property) => (property ? hasProperty(dottedPaths, current(), property) : latest !== undefined),
    read() {
      const value = current();
      return value && documentOf(value);
    },
    identity: () => Promise.resolve(`gcpsm/${secret?.name ?? place}`),
    put(pushes, mark) {
      const hasProperties = pushes.some(({ property }) => property);
      if (hasProperties && Object.keys(spec ?? {}).length > 0)
        throw new Problem("InvalidSpec", "metadata is for a whole secret, and this entry has a property. Remove one.");
      const next = checkPayload(afterPushes(dottedPaths, current(), pushes));
      const metadata = metadataFor(secret, options, mark);
      if (!secret) {
        const made = { ...metadata, ...placementOf(api, options), topics: options.topics.map((name) => ({ name })) };
        return () => inTurn(place, async () => (await api.create(id, made)) && api.addVersion(id, next));
      }
      const { labels, annotations } = secret;
      const keepsMetadata = hasProperties || isDeepStrictEqual(metadata, { labels, annotations });
      const keepsValue = current()?.equals(next) ?? false;
      if (keepsMetadata && keepsValue) return undefined;
      return async () => (keepsMetadata || (await api.update(secret, metadata))) && (keepsValue || addVersion(next));
    },
    async remove(property) {
      const rest = property ? afterRemoving(dottedPaths, current(), property) : undefined;
      if (rest) return addVersion(rest);
      // A new version leaves the etag as it is, and may hold another's property.
      const isAsRead = async () => !property || isDeepStrictEqual(await api.access(id), latest);
      return !secret || inTurn(place, async () => (await isAsRead()) && api.delete(secret));
    },
  };
}
