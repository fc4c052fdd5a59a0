// Finds Yandex Cloud's servers, and logs in there.
import * as z from "zod";
import { parseNearlyJson } from "../../../../formats/json.ts";
import { cached } from "../../../../kube/cached.ts";
import { Problem } from "../../../../problem.ts";
import type { Access, Connection } from "../../../../remote/connection.ts";
import { nowInSeconds, rsaKey, signJwt } from "../../../../remote/jwt.ts";
import { Service, tokenFor, type Exchange } from "../../../../remote/service.ts";
import type { LockboxConfig } from "./schema.ts";

const DEFAULT_ENDPOINT = "api.cloud.yandex.net:443";
const OWN_ENDPOINTS = /^api\.(cloud\.yandex\.net|yandexcloud\.kz)(:443)?$/;
/** The same in every region. */
const AUDIENCE = "https://iam.api.cloud.yandex.net/iam/v1/tokens";

const authorizedKey = z.object({ id: z.string(), service_account_id: z.string(), private_key: z.string() });
const endpointsReply = z.object({ endpoints: z.array(z.object({ id: z.string(), address: z.string() })) });
const loginReply = z.object({ iamToken: z.string(), expiresAt: z.string() });
const instanceReply = z.object({ access_token: z.string(), expires_in: z.number() });

async function instanceLogin(exchange: Exchange) {
  const call = {
    name: "GetInstanceToken",
    path: "/computeMetadata/v1/instance/service-accounts/default/token",
    headers: { "metadata-flavor": "Google" },
    asOperator: true,
    cure: "Link a service account to the operator's node, or set auth.authorizedKeySecretRef",
  };
  const reply = await exchange(`http://${process.env.YC_METADATA_ADDR || "169.254.169.254"}`, call, instanceReply);
  return tokenFor(reply.access_token, reply.expires_in);
}

/** Nothing if the store may and does act as the operator. */
async function keyOf({ auth, apiEndpoint }: LockboxConfig, access: Access) {
  const ref = auth.authorizedKeySecretRef;
  if (!ref?.name) {
    access.operatorIdentity();
    if (access.trusted || OWN_ENDPOINTS.test(apiEndpoint || DEFAULT_ENDPOINT)) return undefined;
    const cure = "Remove apiEndpoint, or set auth.authorizedKeySecretRef";
    throw new Problem("OperatorIdentity", `a SecretStore may send the operator's token only to Yandex Cloud. ${cure}.`);
  }
  const key = authorizedKey.safeParse(JSON.parse(parseNearlyJson(await access.secret(ref)) ?? "null")).data;
  if (key) return key;
  throw new Problem(
    "InvalidSpec",
    `Secret "${ref.name}" holds no authorized key. Use the JSON of "yc iam key create".`,
  );
}

export async function openLockbox(config: LockboxConfig, connection: Connection): Promise<Service> {
  const { access, environment } = connection;
  const key = await keyOf(config, access);
  const endpoint = config.apiEndpoint || DEFAULT_ENDPOINT;
  if (endpoint.includes("/")) throw new Problem("InvalidSpec", `apiEndpoint must be such as ${DEFAULT_ENDPOINT}.`);
  const pem = config.caProvider && (await access.secret(config.caProvider.certSecretRef ?? {}));
  const tls = { ca: await access.certificates({ caBundle: pem?.toString("base64") }) };
  const settings = { provider: "yandexlockbox", title: "Yandex Cloud", tls };

  const directory = new Service({ ...settings, url: `https://${endpoint}`, identity: "", logIn: "" }, connection);
  async function discover() {
    const { endpoints } = await directory.ask({ name: "ListEndpoints", path: "/endpoints" }, endpointsReply);
    const [iam, payload] = ["iam", "lockbox-payload"].map((name) => endpoints.find(({ id }) => id === name)?.address);
    if (iam && payload) return { iam: `https://${iam}`, payload: `https://${payload}` };
    throw new Problem("InvalidReply", "apiEndpoint lists no servers for IAM and Lockbox. Check it.");
  }
  const id = ["yandex servers", endpoint, access.trusted, tls.ca];
  const servers = await environment.share(id, () => ({ get: cached(discover), close: () => undefined })).get();

  async function logIn(exchange: Exchange) {
    if (!key) return instanceLogin(exchange);
    const iat = nowInSeconds();
    const claims = { iss: key.service_account_id, aud: AUDIENCE, iat, exp: iat + 3600 };
    const jwt = signJwt(rsaKey(key.private_key, "the authorized key"), claims, { alg: "PS256", kid: key.id });
    const cure = "Check that the key and its service account still exist";
    const call = { name: "CreateIamToken", path: "/iam/v1/tokens", json: { jwt }, tls, cure };
    const reply = await exchange(servers.iam, call, loginReply);
    return { value: reply.iamToken, expires: Date.parse(reply.expiresAt) || undefined };
  }
  return new Service({ ...settings, url: servers.payload, identity: [endpoint, key], logIn }, connection);
}
