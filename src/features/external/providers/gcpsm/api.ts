// Secret Manager's REST API, for one project and location.
import * as z from "zod";
import { dig, textOf } from "../../../../formats/json.ts";
import { Problem } from "../../../../problem.ts";
import type { Connection } from "../../../../remote/connection.ts";
import { googleLogin } from "../../../../remote/google/login.ts";
import { clusterFact } from "../../../../remote/google/metadata.ts";
import { endpointOf } from "../../../../remote/google/tokens.ts";
import type { Reply } from "../../../../remote/http.ts";
import { strings } from "../../../../remote/references.ts";
import { Service, type Call } from "../../../../remote/service.ts";
import type { GcpsmConfig } from "./schema.ts";

const MAX_PAYLOAD = 64 * 1024;
const role = (name: string) => `the role roles/secretmanager.${name}`;

const named = z.object({ name: z.string() });
const secret = named.extend({
  etag: z.string().optional(),
  labels: strings.default({}),
  annotations: strings.default({}),
});
const accessReply = named.extend({ payload: z.object({ data: z.string().default("") }) });
const nextPageToken = z.string().optional();
const secretsPage = z.object({ secrets: z.array(secret).default([]), nextPageToken });
const versionsPage = z.object({ versions: z.array(named).default([]), nextPageToken });

export type Secret = z.infer<typeof secret>;
export type Metadata = Pick<Secret, "labels" | "annotations">;

export interface Version {
  name: string;
  value: Buffer;
}

/** A resource's name starts with its project's number, which a store need not know. */
export const idOf = ({ name }: { name: string }): string => name.slice(name.lastIndexOf("/") + 1);

const codeOf = ({ body }: Reply) => textOf(dig(body, "error", "status"));
const says = ({ body }: Reply, words: RegExp) => words.test(dig(body, "error") ?? "");
const isAbsent = (reply: Reply) => reply.status === 404 && codeOf(reply) === "NOT_FOUND";
const hasChanged = (reply: Reply) =>
  isAbsent(reply) || codeOf(reply) === "ABORTED" || (codeOf(reply) === "FAILED_PRECONDITION" && says(reply, /etag/i));

function explain(reply: Reply, { name }: Call): Problem | undefined {
  if (reply.status === 403 && says(reply, /SERVICE_DISABLED/))
    return new Problem("Denied", `the API for ${name} is not enabled in the project. Enable it.`);
  if (reply.status === 403 && says(reply, /ACCESS_TOKEN_SCOPE_INSUFFICIENT/))
    return new Problem("Denied", "the node's token lacks the cloud-platform scope. Add it, or use workload identity.");
  if (name === "CreateSecret" && ["INVALID_ARGUMENT", "FAILED_PRECONDITION"].includes(codeOf(reply))) {
    const cure = "Check the labels, topics, key and locations, and the organisation's policy on locations";
    return new Problem("InvalidSpec", `Secret Manager refused to make the secret. ${cure}.`);
  }
  return undefined;
}

/** Throws for a value that Google would refuse, before a secret is made for it. */
export function checkPayload(value: Buffer): Buffer {
  if (value.length > 0 && value.length <= MAX_PAYLOAD) return value;
  throw new Problem(
    "InvalidValue",
    `the value has ${value.length} bytes, and Secret Manager takes 1 to ${MAX_PAYLOAD}.`,
  );
}

export class SecretManager {
  /** @param parent such as `projects/shop`, or `projects/shop/locations/europe-west1`. */
  constructor(
    readonly service: Service,
    readonly parent: string,
  ) {}

  #path(rest = ""): string {
    return `/v1/${this.parent}/secrets${rest && `/${rest}`}`;
  }

  #pages<Page extends { nextPageToken?: string | undefined }>(call: Call, shape: z.ZodType<Page>) {
    const query = { ...call.query, pageSize: "1000" };
    return this.service.pages({ ...call, query, needs: role("viewer") }, shape, ({ nextPageToken: pageToken }) =>
      pageToken ? { query: { ...query, pageToken } } : undefined,
    );
  }

  get(id: string): Promise<Secret | undefined> {
    return this.service.lookUp({ name: "GetSecret", path: this.#path(id), needs: role("viewer") }, secret, isAbsent);
  }

  async *list(): AsyncGenerator<Secret> {
    for await (const page of this.#pages({ name: "ListSecrets", path: this.#path() }, secretsPage)) yield* page.secrets;
  }

  /** "disabled" also stands for a version that was destroyed. */
  async access(id: string, version = "latest"): Promise<Version | "disabled" | undefined> {
    const path = this.#path(`${id}/versions/${version}:access`);
    const call = { name: "AccessSecretVersion", path, needs: role("secretAccessor") };
    const reply = await this.service.send(call);
    if (isAbsent(reply)) return undefined;
    if (codeOf(reply) === "FAILED_PRECONDITION" && says(reply, /(DISABLED|DESTROYED) state/)) return "disabled";
    const { name, payload } = this.service.parse(call, reply, accessReply);
    return { name, value: Buffer.from(payload.data, "base64") };
  }

  async newestEnabled(id: string): Promise<string | undefined> {
    const call = { name: "ListSecretVersions", path: this.#path(`${id}/versions`), query: { filter: "state:ENABLED" } };
    let newest = 0;
    for await (const { versions } of this.#pages(call, versionsPage))
      for (const version of versions) newest = Math.max(newest, Number(idOf(version)));
    return newest ? String(newest) : undefined;
  }

  /** False if the secret exists. */
  async create(secretId: string, json: object): Promise<boolean> {
    const call = { name: "CreateSecret", path: this.#path(), query: { secretId }, json, needs: role("admin") };
    return !!(await this.service.lookUp(call, named, (reply) => codeOf(reply) === "ALREADY_EXISTS"));
  }

  async addVersion(id: string, value: Buffer): Promise<true> {
    const [path, json] = [this.#path(`${id}:addVersion`), { payload: { data: value.toString("base64") } }];
    await this.service.ask({ name: "AddSecretVersion", path, json, needs: role("secretVersionAdder") }, named);
    return true;
  }

  /** False if the secret has changed since it was read. */
  async update(seen: Secret, metadata: Metadata): Promise<boolean> {
    const call = { name: "UpdateSecret", method: "PATCH", path: this.#path(idOf(seen)), needs: role("admin") };
    const change = { query: { updateMask: "labels,annotations" }, json: { ...metadata, etag: seen.etag } };
    return !!(await this.service.lookUp({ ...call, ...change }, named, hasChanged));
  }

  /** False if the secret has changed since it was read. */
  async delete(seen: Secret): Promise<boolean> {
    const call = { name: "DeleteSecret", method: "DELETE", path: this.#path(idOf(seen)), needs: role("admin") };
    return !!(await this.service.lookUp({ ...call, query: { etag: seen.etag } }, z.object({}), hasChanged));
  }
}

export async function openSecretManager({ projectID, location, auth }: GcpsmConfig, connection: Connection) {
  const { identity, logIn } = await googleLogin(auth, connection);
  const stated = projectID || auth?.workloadIdentity?.clusterProjectID;
  if (!stated && auth?.secretRef) throw new Problem("InvalidSpec", "a store that logs in with a key needs projectID.");
  const project = stated || (await clusterFact("project", "projectID", connection.environment));
  if (!/^\w[\w.:-]*$/.test(project)) throw new Problem("InvalidSpec", "projectID must be a project's ID or number.");
  // The location becomes part of a host name.
  if (location && !/^[a-z0-9-]{1,40}$/.test(location))
    throw new Problem("InvalidSpec", "location must be such as europe-west1.");
  const url = endpointOf("secretmanager", location ? `secretmanager.${location}.rep.googleapis.com` : undefined);
  const settings = { provider: "gcpsm", title: "Secret Manager", url, realm: "Google", identity, logIn, explain };
  const parent = `projects/${project}${location ? `/locations/${location}` : ""}`;
  return new SecretManager(new Service(settings, connection), parent);
}
