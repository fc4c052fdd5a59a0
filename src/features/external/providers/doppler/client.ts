import * as z from "zod";
import { dig, mapValues } from "../../../../formats/json.ts";
import { Problem } from "../../../../problem.ts";
import type { Access, Connection } from "../../../../remote/connection.ts";
import { credential } from "../../../../remote/credentials.ts";
import { strings } from "../../../../remote/references.ts";
import { Service, type Call, type ServiceSettings } from "../../../../remote/service.ts";
import { asText, opaqueValue } from "../documents.ts";
import { lastValue } from "../edits.ts";
import { Once } from "../once.ts";
import type { Provider } from "../provider.ts";
import { NO_CREATION, type DopplerConfig } from "./schema.ts";

const SECRETS = "/v3/configs/config/secrets";
const FILE_KEY = "DOPPLER_SECRETS_FILE";

const loginReply = z.object({ token: z.string(), expires_at: z.string() });
const updateReply = z.object({ secrets: z.object({}) });
/** Every config has Doppler's own variables, so an empty object is not its answer. */
const downloadReply = strings.refine((values) => Object.keys(values).length > 0);

const explain: ServiceSettings["explain"] = ({ status, body }, { name }) =>
  name !== "Login" && [400, 404].includes(status) && dig(body, "messages")
    ? new Problem(
        "InvalidSpec",
        `Doppler refused ${name} (${status}). Check project and config, and the secret's name.`,
      )
    : undefined;

async function loginOf(
  { auth }: DopplerConfig,
  access: Access,
  url: string,
): Promise<Pick<ServiceSettings, "identity" | "logIn">> {
  if (auth.secretRef) {
    const token = await credential(access, auth.secretRef.dopplerToken, "dopplerToken");
    return { identity: token, logIn: token };
  }
  if (!auth.oidcConfig) throw new Problem("InvalidSpec", "auth needs secretRef or oidcConfig.");
  const { identity, serviceAccountRef: ref, expirationSeconds } = auth.oidcConfig;
  const account = access.serviceAccount(ref);
  const { name } = access.owner;
  const store = access.trusted ? `clusterSecretStore:${name}` : `secretStore:${access.namespace}:${name}`;
  const audiences = [...(ref.audiences?.length ? ref.audiences : [url]), store];
  return {
    identity: [identity, account.id, audiences],
    async logIn(exchange) {
      const json = { identity, token: await account.token(audiences, expirationSeconds) };
      const cure = "Check the identity, and the issuer, subject and audiences that it expects";
      const reply = await exchange(url, { name: "Login", path: "/v3/auth/oidc", json, cure }, loginReply);
      return { value: reply.token, expires: Date.parse(reply.expires_at) || undefined };
    },
  };
}

export async function connectDoppler(spec: DopplerConfig, connection: Connection): Promise<Provider> {
  const url = process.env.DOPPLER_BASE_URL || "https://api.doppler.com";
  const tls = { insecure: /^(false|f|0)$/i.test(process.env.DOPPLER_VERIFY_TLS ?? "") };
  const login = await loginOf(spec, connection.access, url);
  const service = new Service({ provider: "doppler", title: "Doppler", url, tls, explain, ...login }, connection);
  const scope = { project: spec.project || undefined, config: spec.config || undefined };
  const download = (query: Call["query"]): Call => ({
    name: "DownloadSecrets",
    path: `${SECRETS}/download`,
    query: { ...scope, ...query },
    needs: "read access to the project and config",
  });
  const configs = new Once(async (transformer) => {
    const values = await service.ask(download({ name_transformer: transformer || undefined }), downloadReply);
    return mapValues(Object.entries(values), (text) => Buffer.from(text));
  });

  async function file(format: string) {
    const call = download({ name_transformer: spec.nameTransformer, format });
    const reply = await service.send({ ...call, headers: format === "json" ? {} : { accept: "text/plain" } });
    service.parse(call, reply, format === "json" ? downloadReply : z.unknown());
    if (String(reply.headers["content-type"]).includes("html"))
      throw new Problem("InvalidReply", "a web page came in place of Doppler's file. Check any proxy.");
    return new Map([[FILE_KEY, reply.bytes]]);
  }

  async function write(call: Call, shape: z.ZodType) {
    await service.ask({ ...call, needs: "write access to the config" }, shape).finally(() => configs.forget());
    return true;
  }

  return {
    readsAllKeys: true,
    keepsNoMarks: true,
    ignoresProperty: true,
    existsAsWhole: true,
    creation: { refused: NO_CREATION },
    locate: (key) => key,
    async validate() {
      await service.ask({ name: "ListProjects", path: "/v3/projects" }, z.object({ projects: z.array(z.unknown()) }));
      return true;
    },
    async read(key) {
      const value = (await configs.get()).get(key);
      return value && opaqueValue(value);
    },
    async find({ path = "" }, wanted) {
      if (spec.format && !connection.access.mayRead("*"))
        throw new Problem("Forbidden", "format gives every secret in one file, which allowed-paths cannot narrow.");
      const found = new Map<string, Buffer>();
      for (const [name, value] of await (spec.format ? file(spec.format) : configs.get(spec.nameTransformer)))
        if (name.startsWith(path) && (await wanted(name, name))) found.set(name, value);
      return found;
    },
    async open(name) {
      const current = (await configs.get()).get(name);
      const [project, config] = await Promise.all(
        ["DOPPLER_PROJECT", "DOPPLER_CONFIG"].map(async (key) => (await configs.get()).get(key)?.toString()),
      );
      return {
        holder: current ? "stranger" : "nobody",
        has: () => current !== undefined,
        read: () => current && opaqueValue(current),
        identity: () => Promise.resolve(["doppler", project, config, name].join("/")),
        put(pushes) {
          const next = lastValue(pushes);
          if (next.includes("${") && !connection.access.mayRead("*"))
            throw new Problem(
              "Forbidden",
              'the value holds "${", and a reference could lead outside allowed-paths. Encode it with b64enc.',
            );
          const json = { project, config, secrets: { [name]: asText(next) } };
          const call = { name: "UpdateSecrets", path: SECRETS, json };
          return current?.equals(next) ? undefined : () => write(call, updateReply);
        },
        remove: () =>
          write(
            {
              name: "DeleteSecret",
              method: "DELETE",
              path: "/v3/configs/config/secret",
              query: { project, config, name },
            },
            z.unknown(),
          ),
      };
    },
  };
}
