import { setImmediate as nextTurn } from "node:timers/promises";
import * as z from "zod";
import { Problem } from "../../../../problem.ts";
import type { Connection } from "../../../../remote/connection.ts";
import type { Call } from "../../../../remote/service.ts";
import { asText } from "../documents.ts";
import { lastValue } from "../edits.ts";
import { pushOptions } from "../marks.ts";
import { Once } from "../once.ts";
import type { Provider, RemoteSecret } from "../provider.ts";
import { extract } from "./extract.ts";
import { NO_CREATION, type BitwardenConfig } from "./schema.ts";
import { isNotFound, serviceFor } from "./server.ts";

const API = "/rest/api/1";
const UUID = /^([\da-f]{8})-?([\da-f]{4})-?([\da-f]{4})-?([\da-f]{4})-?([\da-f]{12})$/i;

const named = z.object({ id: z.string(), key: z.string() });
const secretReply = named.extend({ value: z.string(), note: z.string().default(""), projectId: z.string().nullish() });
type Secret = z.infer<typeof secretReply>;
const listOf = <Each extends z.ZodType>(each: Each) =>
  z.object({ data: z.array(each).nullable() }).transform(({ data }) => data ?? []);
const optionsSchema = z.strictObject({ note: z.string().optional() });

const reading = (name: string, path: string, json: object): Call => ({
  name,
  method: "GET",
  path: API + path,
  json,
  needs: "read access to the project",
});

function secretOf({ value }: Secret): RemoteSecret {
  const bytes = Buffer.from(value);
  return { whole: () => bytes, property: () => bytes, fields: () => extract(bytes) };
}

function onlyOne(secrets: readonly Secret[]): Secret | undefined {
  if (secrets.length < 2) return secrets[0];
  throw new Problem("InvalidValue", `the project has ${secrets.length} secrets of this name. Rename all but one.`);
}

export async function connectBitwarden(spec: BitwardenConfig, connection: Connection): Promise<Provider> {
  const { access } = connection;
  const { organizationID, projectID } = spec;
  const service = await serviceFor(spec, connection);
  const list = new Once(() => service.ask(reading("ListSecrets", "/secrets", { organizationID }), listOf(named)));

  async function getAll(ids: string[]): Promise<Secret[]> {
    const together = reading("GetSecretsByIDs", "/secrets-by-ids", { ids });
    const all = ids.length > 1 ? await service.lookUp(together, listOf(secretReply), isNotFound) : undefined;
    if (all) return all;
    // One absent secret fails the request for all.
    const each = [];
    for (const id of ids)
      each.push(await service.lookUp(reading("GetSecret", "/secret", { id }), secretReply, isNotFound));
    return each.filter((secret) => secret !== undefined);
  }

  // The server may log in anew for each request, so the secrets that are asked for together go in one.
  let waiting: string[] = [];
  let batch: Promise<Map<string, Secret>> | undefined;
  const secrets = new Once(async (id) => {
    waiting.push(id);
    batch ??= nextTurn().then(async () => {
      const ids = waiting;
      [waiting, batch] = [[], undefined];
      return new Map((await getAll(ids)).map((secret) => [secret.id, secret]));
    });
    return (await batch).get(id);
  });
  const withValues = async (listed: readonly { id: string }[]) =>
    (await Promise.all(listed.map(({ id }) => secrets.get(id)))).filter((secret) => secret !== undefined);

  const isInProject = ({ projectId }: Secret) => projectId === projectID;
  /** An ID reaches every project, and `allowed-paths` speaks of the names in this one. */
  const isAllowed = (secret: Secret) => access.mayRead("*") || (isInProject(secret) && access.mayRead(secret.key));
  const called = async (name: string) =>
    (await withValues((await list.get()).filter(({ key }) => key === name))).filter(isInProject);

  async function write<Result>(name: string, method: string, json: object, shape: z.ZodType<Result>) {
    const call = { name, method, path: `${API}/secret`, json, needs: "write access to the project" };
    return service.ask(call, shape).finally(() => [list, secrets].forEach((known) => known.forget()));
  }

  return {
    keepsNoMarks: true,
    ignoresProperty: true,
    existsAsWhole: true,
    takesBareOptions: true,
    creation: { refused: NO_CREATION },
    locate: (key) => key,
    validate: () => Promise.resolve(false),
    async read(key) {
      const id = UUID.exec(key)?.slice(1).join("-").toLowerCase();
      const secret = id ? await secrets.get(id) : onlyOne(await called(key));
      if (!secret || isAllowed(secret)) return secret && secretOf(secret);
      throw new Problem("Forbidden", "the ID leads to another project, or to a name that is not under allowed-paths.");
    },
    async find({ name }, wanted) {
      const listed = [];
      // External Secrets Operator ignores the pattern, which `wanted` would apply.
      for (const each of await list.get())
        if (name?.regexp ? access.mayRead(each.key) : await wanted(each.id, each.key)) listed.push(each);
      return new Map((await withValues(listed)).filter(isAllowed).map(({ id, value }) => [id, Buffer.from(value)]));
    },
    async open(key, options, lastOptions) {
      const { note: asked } = pushOptions(optionsSchema, options);
      const all = await called(key);
      // External Secrets Operator made a second secret when the note changed.
      const noted = all.filter((secret) => secret.note === (asked ?? ""));
      const current = onlyOne(noted.length > 0 ? noted : all);
      const note = asked ?? (optionsSchema.safeParse(lastOptions).data?.note ? "" : (current?.note ?? ""));
      return {
        holder: current ? "stranger" : "nobody",
        has: () => current !== undefined,
        read: () => current && secretOf(current),
        identity: () => Promise.resolve(["bitwarden", projectID, key].join("/")),
        put(pushes) {
          const value = asText(lastValue(pushes));
          if (current?.value === value && current.note === note) return undefined;
          const json = { id: current?.id, key, value, note, organizationId: organizationID, projectIds: [projectID] };
          const [name, method] = current ? ["UpdateSecret", "PUT"] : ["CreateSecret", "POST"];
          return () => write(name, method, json, named).then(() => true);
        },
        async remove() {
          const shape = listOf(z.object({ error: z.string().nullish() }));
          const results = current ? await write("DeleteSecret", "DELETE", { ids: [current.id] }, shape) : [];
          if (!results.some(({ error }) => error)) return true;
          throw new Problem(
            "Denied",
            "Bitwarden kept the secret. The machine account needs write access to the project.",
          );
        },
      };
    },
  };
}
