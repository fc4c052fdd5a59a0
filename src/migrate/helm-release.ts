// Helm's own record of a release. `helm uninstall` deletes what the record lists, whatever the live objects say.
import { gunzipSync, gzipSync } from "node:zlib";
import { isMap, parseDocument } from "yaml";
import type { Client } from "../kube/client.ts";
import { CONFIG_MAPS, keyOf, SECRETS, type DataObject, type KubeObject, type Resource } from "../kube/objects.ts";

export const HELM_POLICY = "helm.sh/resource-policy";

interface Content {
  namespace?: string;
  manifest?: string;
  info?: { status?: string };
}

export interface Release {
  /** The Secret or ConfigMap of its latest revision. */
  storage: { resource: Resource; object: DataObject };
  content: Content;
  /** What it installed, without `spec`. */
  objects: KubeObject[];
}

/** The latest revision of a release that is installed. Flux stores it outside the release's namespace. */
export async function readRelease(client: Client, name: string, namespace: string): Promise<Release | undefined> {
  const revisionOf = ({ metadata }: KubeObject) => Number(metadata.labels?.version);
  for (const resource of [SECRETS, CONFIG_MAPS]) {
    const revisions = await client.list(resource, { labelSelector: `owner=helm,name=${name}`, metadataOnly: true });
    revisions.sort((a, b) => revisionOf(a) - revisionOf(b));
    const latest = new Map(revisions.map(({ metadata }) => [metadata.namespace, metadata]));
    for (const metadata of latest.values()) {
      const object = await client.get<DataObject>(resource, metadata);
      if (!object) continue;
      try {
        const content = decode(resource, object);
        if (content.namespace !== namespace || content.info?.status === "uninstalled") continue;
        const objects = documentsOf(content).flatMap(({ objects: each }) => each);
        return { storage: { resource, object }, content, objects };
      } catch {
        // A release holds its values, which a parser's message could quote.
        const cure = `Without it, what helm uninstall would delete is unknown. See: helm history ${name} -n ${namespace}`;
        throw new Error(`Helm's record in ${resource.kind} ${keyOf(metadata)} cannot be read. ${cure}`);
      }
    }
  }
  return undefined;
}

/** What the release says of a live object, if it installed it. */
export const recordOf = ({ objects, content }: Release, { kind, metadata }: KubeObject): KubeObject | undefined =>
  objects.find(
    (recorded) =>
      recorded.kind === kind &&
      recorded.metadata.name === metadata.name &&
      (!metadata.namespace || (recorded.metadata.namespace || content.namespace) === metadata.namespace),
  );

/** Marks objects in the record as ones that Helm leaves behind. */
export async function keepInRelease(client: Client, release: Release, kept: KubeObject[]): Promise<void> {
  const {
    storage: { resource, object },
    content,
  } = release;
  if (/^(pending|uninstalling)/.test(content.info?.status ?? ""))
    throw new Error(`Helm is at work on ${keyOf(object.metadata)}. Run this again when it has finished`);
  const manifest = documentsOf(content).map(({ text, head, spec, objects }) => {
    if (!kept.some((each) => recordOf({ ...release, objects }, each))) return text;
    if (!isMap(head.getIn(["metadata", "annotations"]))) head.setIn(["metadata", "annotations"], head.createNode({}));
    head.setIn(["metadata", "annotations", HELM_POLICY], "keep");
    return head.toString({ lineWidth: 0 }) + spec;
  });
  const packed = gzipSync(JSON.stringify({ ...content, manifest: manifest.join("") }), { level: 9 }).toString("base64");
  const stored = resource === SECRETS ? Buffer.from(packed).toString("base64") : packed;
  await client.patch(resource, object.metadata, {
    metadata: { resourceVersion: object.metadata.resourceVersion },
    data: { release: stored },
  });
}

function decode(resource: Resource, { data }: DataObject): Content {
  const stored = data?.release ?? "";
  const packed = resource === SECRETS ? Buffer.from(stored, "base64").toString() : stored;
  return JSON.parse(gunzipSync(Buffer.from(packed, "base64")).toString()) as Content;
}

/** A CRD's `spec` can be most of a megabyte, so it is set aside as text, and is neither parsed nor rewritten. */
function documentsOf({ manifest = "" }: Content) {
  return manifest.split(/^(?=---\s)/m).map((text) => {
    const fields = text.split(/^(?=[a-zA-Z])/m);
    const isSpec = (field: string) => field.startsWith("spec:");
    const head = parseDocument(fields.filter((field) => !isSpec(field)).join(""), { uniqueKeys: false });
    if (head.errors.length > 0) throw new Error("not YAML");
    const value = head.toJS() as (Partial<KubeObject> & { items?: KubeObject[] }) | null;
    // Helm reads a List's own annotations, and not its items'.
    const objects =
      value?.items?.map((item) => ({
        ...item,
        metadata: { ...item.metadata, annotations: value.metadata?.annotations },
      })) ?? (value?.metadata ? [value as KubeObject] : []);
    return { text, head, spec: fields.filter(isSpec).join(""), objects };
  });
}
