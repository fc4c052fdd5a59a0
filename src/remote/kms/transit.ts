// A key in the Transit engine of Vault or OpenBao.
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { dig } from "../../formats/json.ts";
import { cached } from "../../kube/cached.ts";
import { Problem } from "../../problem.ts";
import { encodePath, type Reply } from "../http.ts";
import { Service, tokenFor, type ServiceSettings } from "../service.ts";
import { contextBytes, type Kms, type KmsContext } from "./kms.ts";
import { asKmsError, ownConnection } from "./rest.ts";

const POD_TOKEN = "/var/run/secrets/kubernetes.io/serviceaccount/token";

interface TransitKey {
  /** Such as `https://vault.example.com:8200`. It is sent the token. */
  address: string;
  /** Where the engine is mounted, such as `transit`. */
  enginePath: string;
  name: string;
}

const says = ({ body }: Reply, words: RegExp) => words.test(dig(body, "errors") ?? "");
const isNotOurs = (reply: Reply) => reply.status === 400 && says(reply, /authentication failed|invalid ciphertext/);

const readOr = (path: string, cause: string) =>
  readFile(path).catch(() => Promise.reject(new Problem("KmsError", cause)));

const loginReply = z
  .object({ auth: z.object({ client_token: z.string(), lease_duration: z.number().optional() }) })
  .transform(({ auth }) => tokenFor(auth.client_token, auth.lease_duration));

/** `VAULT_TOKEN`, else Kubernetes auth as `VAULT_ROLE`, else the token that `vault login` has saved. */
async function ownLogin(url: string, headers: Record<string, string>): Promise<ServiceSettings["logIn"]> {
  const { VAULT_TOKEN: token, VAULT_ROLE: role, VAULT_AUTH_PATH: mount, VAULT_JWT_FILE: file } = process.env;
  if (token?.trim()) return token.trim();
  if (!role) {
    const cause = "there is no Vault token. Set VAULT_TOKEN, or VAULT_ROLE for Kubernetes auth.";
    return (await readOr(join(homedir(), ".vault-token"), cause)).toString().trim();
  }
  return async (exchange) => {
    const jwt = await readOr(file || POD_TOKEN, "the ServiceAccount's token cannot be read. Check VAULT_JWT_FILE.");
    const path = `/auth/${encodePath(mount || "kubernetes")}/login`;
    const cure = "Check VAULT_AUTH_PATH, and that the role in VAULT_ROLE is bound to this ServiceAccount";
    return exchange(url, { name: path, path, headers, json: { role, jwt: jwt.toString().trim() }, cure }, loginReply);
  };
}

/**
 * A wrapped key is the bytes of Transit's `vault:v1:…`. `VAULT_NAMESPACE` and `VAULT_CACERT` are honoured.
 * @param token absent for the process's own login.
 */
export function transitKms({ address, enginePath, name }: TransitKey, token?: string): Kms {
  const url = `${address.replace(/\/+$/, "")}/v1`;
  const mount = enginePath.replace(/^\/+|\/+$/g, "");
  const { VAULT_NAMESPACE: namespace, VAULT_CACERT: caFile } = process.env;
  const headers: Record<string, string> = namespace ? { "x-vault-namespace": namespace } : {};

  const explain: ServiceSettings["explain"] = (reply, call) => {
    const problem = (cause: string) => new Problem("KmsError", cause);
    if (reply.status === 503 && says(reply, /sealed/i)) return problem("Vault is sealed. Unseal it.");
    if (!call.needs) return undefined;
    if (says(reply, /invalid token/)) return problem("Vault does not know the token: it is wrong, expired or revoked.");
    if (says(reply, /no handler for route/)) return problem(`Vault has no Transit engine at "${mount}".`);
    if (says(reply, /key not found/)) return problem(`Vault has no Transit key "${name}" at "${mount}".`);
    if (says(reply, /too old/))
      return problem(`that version of Transit key "${name}" is disabled. Lower its min_decryption_version.`);
    if (says(reply, /non-AEAD/)) return problem(`Transit key "${name}" takes no context. Use an aes256-gcm96 key.`);
    return undefined;
  };

  let isRefused = false;
  const connect = () =>
    cached(async () => {
      const tls = { ca: caFile ? await readOr(caFile, "the file in VAULT_CACERT cannot be read.") : undefined };
      const logIn = token ?? (await ownLogin(url, headers));
      const authorize = (value: string) => ({ ...headers, "x-vault-token": value });
      const settings = { provider: "transit", title: "Vault", url, tls, identity: "", logIn, authorize, explain };
      return new Service(settings, ownConnection());
    });
  let service = connect();

  async function send(verb: string, fields: object, context: KmsContext | undefined) {
    // Vault answers a revoked token with 403, as it does a missing right, so either leads to a new login.
    if (isRefused) [service, isRefused] = [connect(), false];
    const path = `${mount}/${verb}/${name}`;
    // A derived key needs `context`, and any other ignores it.
    const bound = context && contextBytes(context).toString("base64");
    const json = { ...fields, context: bound, associated_data: bound };
    const call = { name: path, path: `/${encodePath(path)}`, json, needs: `"update" on it`, changesNothing: true };
    const vault = await service();
    const reply = await vault.send(call);
    isRefused ||= reply.status === 403;
    return { reply, read: <Data>(data: z.ZodType<Data>) => vault.parse(call, reply, z.object({ data })).data };
  }

  return {
    wrap: (key, context) =>
      send("encrypt", { plaintext: key.toString("base64") }, context)
        .then(({ read }) => Buffer.from(read(z.object({ ciphertext: z.string() })).ciphertext))
        .catch(asKmsError),
    unwrap: (wrapped, context) =>
      send("decrypt", { ciphertext: wrapped.toString() }, context)
        .then(({ reply, read }) =>
          isNotOurs(reply) ? undefined : Buffer.from(read(z.object({ plaintext: z.string() })).plaintext, "base64"),
        )
        .catch(asKmsError),
  };
}
