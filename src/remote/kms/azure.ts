// An RSA key in Azure Key Vault or a Managed HSM.
import { createHash } from "node:crypto";
import * as z from "zod";
import { dig, textOf } from "../../formats/json.ts";
import { parseServer } from "../address.ts";
import { clouds, isInDomain, type CloudName } from "../azure/clouds.ts";
import { authorityOf, type AzureLogin } from "../azure/login.ts";
import { ownLogin } from "../azure/own-login.ts";
import { encodePath, type Reply } from "../http.ts";
import { Service, type ServiceSettings } from "../service.ts";
import { contextBytes, kmsProblem, type Kms, type KmsContext } from "./kms.ts";
import { asKmsError, ownConnection } from "./rest.ts";

interface AzureKey {
  /** Such as `https://shop.vault.azure.net`. */
  vaultUrl: string;
  name: string;
  /** With it, a wrapped key is the bare ciphertext. Without it, the current version wraps, and is named before a colon. */
  version?: string | undefined;
}

const result = z.object({ kid: z.string().regex(/\/\w+$/), value: z.string() });

const codeOf = ({ body }: Reply) => textOf(dig(body, "error", "innererror", "code") ?? dig(body, "error", "code"));

/** Key Vault takes no context, so its digest is encrypted along with the key. */
const digestOf = (context: KmsContext | undefined) =>
  context ? createHash("sha256").update(contextBytes(context)).digest() : Buffer.alloc(0);

const explain: ServiceSettings["explain"] = (reply, { name, needs }) =>
  needs && reply.status >= 400
    ? kmsProblem(`Key Vault ${name}`, codeOf(reply) || `HTTP_${reply.status}`, `Check the key, and ${needs}.`)
    : undefined;

/**
 * Uses RSA-OAEP-256. The token is for the domain that the vault lies in, so no other server is sent one for a real vault.
 * @param login absent for the process's own identity.
 */
export function azureKms({ vaultUrl, name, version }: AzureKey, login?: AzureLogin): Kms {
  const url = parseServer(vaultUrl);
  const resource = `https://${url.hostname.replace(/^[^.]*\./, "")}`;
  const cloud = (Object.keys(clouds) as CloudName[]).find((each) => isInDomain(url, clouds[each]?.vault));
  const connection = ownConnection();
  const logIn: ServiceSettings["logIn"] = async (exchange) =>
    (login ?? (await ownLogin(connection.access, authorityOf(cloud ?? "PublicCloud")))).token(exchange, resource);
  const settings = { provider: "azurekv", title: "Key Vault", url: url.origin, identity: "", logIn, explain };
  const vault = new Service(settings, connection);

  const callOf = (verb: string, keyVersion: string | undefined, value: Buffer) => ({
    name: `${verb} with key "${name}"`,
    path: `/keys/${encodePath(keyVersion ? `${name}/${keyVersion}` : name)}/${verb}`,
    query: { "api-version": "7.4" },
    json: { alg: "RSA-OAEP-256", value: value.toString("base64url") },
    needs: "that the identity has the role Key Vault Crypto User",
    changesNothing: true,
  });

  async function wrap(key: Buffer, context?: KmsContext) {
    const call = callOf("encrypt", version, Buffer.concat([digestOf(context), key]));
    const { kid, value } = await vault.ask(call, result);
    const named = version ? "" : `${kid.slice(kid.lastIndexOf("/") + 1)}:`;
    return Buffer.concat([Buffer.from(named), Buffer.from(value, "base64url")]);
  }

  async function unwrap(wrapped: Buffer, context?: KmsContext) {
    const [prefix = "", named = version] = version ? [] : (/^(\w+):/.exec(wrapped.toString("latin1")) ?? []);
    if (!named) return undefined;
    const isNotOurs = (reply: Reply) => reply.status === 400 && codeOf(reply) === "BadParameter";
    const reply = await vault.lookUp(callOf("decrypt", named, wrapped.subarray(prefix.length)), result, isNotOurs);
    if (!reply) return undefined;
    const [plain, digest] = [Buffer.from(reply.value, "base64url"), digestOf(context)];
    return digest.equals(plain.subarray(0, digest.length)) ? plain.subarray(digest.length) : undefined;
  }

  return {
    wrap: (key, context) => wrap(key, context).catch(asKmsError),
    unwrap: (wrapped, context) => unwrap(wrapped, context).catch(asKmsError),
  };
}
