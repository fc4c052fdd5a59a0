import { posix } from "node:path";
import * as z from "zod";
import { dig } from "../../../../formats/json.ts";
import { Problem } from "../../../../problem.ts";
import type { Connection } from "../../../../remote/connection.ts";
import { encodePath, type Reply } from "../../../../remote/http.ts";
import { Service, type ServiceSettings } from "../../../../remote/service.ts";
import { asText, byPath, documentOf } from "../documents.ts";
import { afterPushes, afterRemoving, dottedPaths, hasProperty } from "../edits.ts";
import { escapedPayloadOf } from "../escaped-payload.ts";
import { Once } from "../once.ts";
import type { Provider } from "../provider.ts";
import { loginOf } from "./login.ts";
import { NO_CREATION, type InfisicalConfig } from "./schema.ts";

const SECRETS = "/v3/secrets/raw";
const READER = "a project role that can read secrets and their values, such as Viewer";
const WRITES = { POST: "CreateSecretV3", PATCH: "UpdateSecretV3", DELETE: "DeleteSecretV3" };

const secret = z.object({
  secretKey: z.string(),
  secretValue: z.string(),
  secretValueHidden: z.boolean().optional(),
  secretPath: z.string().nullish(),
});
type Secret = z.infer<typeof secret>;
const secrets = z.object({ secrets: z.array(secret) });
const listing = secrets.extend({ imports: z.array(secrets).nullish() });
const project = z.object({ id: z.string() });
const written = z.union([z.object({ secret: z.object({}) }), z.object({ approval: z.object({}) })]);

const isNotFound = ({ status, body }: Reply) => status === 404 && dig(body, "message") !== undefined;

const explain: ServiceSettings["explain"] = (reply, { name }) =>
  name !== "Login" && isNotFound(reply)
    ? new Problem(
        "InvalidSpec",
        `Infisical has no such project, environment or folder (404 at ${name}). Check secretsScope, and make the folder.`,
      )
    : undefined;

function valueOf({ secretValue, secretValueHidden }: Secret): Buffer {
  if (secretValueHidden) throw new Problem("Denied", `Infisical hides a value. The identity needs ${READER}.`);
  return Buffer.from(secretValue);
}

export async function connectInfisical(spec: InfisicalConfig, connection: Connection): Promise<Provider> {
  const { access } = connection;
  const { projectSlug, environmentSlug: environment, recursive, expandSecretReferences } = spec.secretsScope;
  const url = `${(spec.hostAPI || "https://app.infisical.com").replace(/(\/api)?\/?$/, "")}/api`;
  const [tls, login] = [{ ca: await access.certificates(spec) }, await loginOf(spec, access, url)];
  const service = new Service({ provider: "infisical", title: "Infisical", url, tls, explain, ...login }, connection);
  const root = posix.resolve("/", spec.secretsScope.secretsPath);

  function locate(key: string): string {
    if (/(^|\/)\.{0,2}$/.test(key)) throw new Problem("InvalidSpec", "the key must end in a secret's name.");
    return posix.resolve(root, key);
  }
  function placeOf(key: string) {
    const { dir, base } = posix.parse(locate(key));
    return { secretPath: dir, path: `${SECRETS}/${encodePath(base)}` };
  }
  /** @param resolved whether imports and references are followed. A push must see a value as it is stored. */
  const scope = (secretPath: string, resolved: boolean) => ({
    workspaceSlug: projectSlug,
    environment,
    secretPath,
    include_imports: String(resolved),
    expandSecretReferences: String(resolved && expandSecretReferences),
  });
  const list = (whole: boolean) => {
    const query = { ...scope(root, whole), recursive: String(whole && recursive) };
    return service.ask({ name: "GetSecretsV3", path: SECRETS, query, needs: READER }, listing);
  };
  const everything = new Once(() => list(true));
  const scopeExists = new Once(() => list(false).then(() => true));

  async function get(key: string, resolved: boolean) {
    const { secretPath, path } = placeOf(key);
    const query = { ...scope(secretPath, resolved), type: "shared" };
    const reply = await service.lookUp(
      { name: "GetSecretByKeyV3", path, query, needs: READER },
      z.object({ secret }),
      isNotFound,
    );
    // A wrong project or environment gets the same answer as an absent secret.
    if (!reply) await scopeExists.get();
    return reply && valueOf(reply.secret);
  }

  const projectId = new Once(async () => {
    const call = (folder: string) => ({
      name: "GetWorkspaceBySlug",
      path: `/v1/${folder}/slug/${encodePath(projectSlug)}`,
    });
    // Older servers have only the second route.
    const found = await service.lookUp(call("projects"), project, isNotFound);
    return (found ?? (await service.ask(call("workspace"), project))).id;
  });

  async function write(method: keyof typeof WRITES, key: string, secretValue?: string) {
    const { secretPath, path } = placeOf(key);
    const value = secretValue === undefined ? {} : { secretValue, skipMultilineEncoding: true };
    const json = { workspaceId: await projectId.get(), environment, secretPath, type: "shared", ...value };
    const needs = "a project role that can create, edit and delete secrets";
    everything.forget();
    if ("secret" in (await service.ask({ name: WRITES[method], method, path, json, needs }, written))) return true;
    throw new Problem("Denied", "Infisical holds the change for approval. Push to a folder with no change policy.");
  }

  return {
    keepsNoMarks: true,
    creation: { refused: NO_CREATION },
    countsAsDeleted: ({ onlyProperty }) => !onlyProperty,
    locate,
    validate: () => scopeExists.get(),
    async read(key) {
      const value = await get(key, true);
      return value && documentOf(value, undefined, byPath);
    },
    async find({ path = "", tags }, wanted) {
      if (tags) throw new Problem("Unsupported", "Infisical's secrets are not found by tags. Find by name or path.");
      const { secrets: own, imports } = await everything.get();
      const named = new Map(own.map((each) => [each.secretKey, { ...each, folder: each.secretPath ?? root }]));
      for (const each of imports?.flatMap((block) => block.secrets) ?? [])
        if (!named.has(each.secretKey)) named.set(each.secretKey, { ...each, folder: root });
      const found = new Map<string, Buffer>();
      for (const [name, each] of named)
        if ((each.secretPath ?? "").startsWith(path) && (await wanted(name, posix.join(each.folder, name))))
          found.set(name, valueOf(each));
      return found;
    },
    async open(key) {
      const current = await get(key, false);
      return {
        holder: current ? "stranger" : "nobody",
        has: (property) => hasProperty(dottedPaths, current, property),
        read: () => current && documentOf(current, undefined, byPath),
        identity: () => Promise.resolve([url, projectSlug, environment, locate(key)].join(" ")),
        put(pushes) {
          const payloads = pushes.map((push) => ({ ...push, value: escapedPayloadOf(push.value) }));
          const next = afterPushes(dottedPaths, current, payloads);
          if (current?.equals(next)) return undefined;
          // A property's name can hold a reference too.
          const references = next.toString().match(/\$\{[^}]*\}?/g) ?? [];
          const refers =
            payloads.some(({ value }) => value.includes("${")) || references.some((one) => !current?.includes(one));
          if (expandSecretReferences && !access.mayRead("*") && refers)
            throw new Problem(
              "Forbidden",
              'the value or its property holds "${", and a reference could lead outside allowed-paths. Encode it with b64enc.',
            );
          const text = asText(next);
          return () => write(current ? "PATCH" : "POST", key, text);
        },
        remove(property) {
          const rest = afterRemoving(dottedPaths, current, property);
          return rest ? write("PATCH", key, rest.toString()) : write("DELETE", key);
        },
      };
    },
  };
}
