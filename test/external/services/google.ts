// A stand-in for Google's logins and metadata server, and for Secret Manager.
import { createHash, createHmac, verify } from "node:crypto";
import { signJwt } from "../../../src/remote/jwt.ts";
import { startMock } from "../mock.ts";
import { rsaKeyPair } from "../../support/rsa.ts";

export const SCOPE = "https://www.googleapis.com/auth/cloud-platform";
export const EMAIL = "app@shop.iam.gserviceaccount.com";
export const AWS_SECRET = "made-up-aws-secret";
export const claimsOf = (jwt) => JSON.parse(Buffer.from(jwt.split(".")[1], "base64url"));

const pem = { type: "pkcs8", format: "pem" };
const keys = rsaKeyPair();
export const PUBLIC_KEY = keys.publicKey.export({ type: "spki", format: "pem" });
const signed = (claims) => signJwt(keys.privateKey, claims);

const CODES = { NOT_FOUND: 404, UNAUTHENTICATED: 401, PERMISSION_DENIED: 403, ALREADY_EXISTS: 409, ABORTED: 409 };
export const refusal = (status, message = "refused") => {
  const code = CODES[status] ?? 400;
  return { status: code, json: { error: { code, status, message } } };
};

/** Checks a Signature Version 4 as STS would, with the secret key `AWS_SECRET`. Gives its credential scope. */
export function checkAwsSignature(url, headers, body = "") {
  const header = (name) => `${Object.entries(headers).find(([each]) => each.toLowerCase() === name)[1]}`;
  const [, id, scope, signed, signature] = /Credential=(\w+)\/(\S+), SignedHeaders=(\S+), Signature=(\w+)$/.exec(
    header("authorization"),
  );
  const hash = (text) => createHash("sha256").update(text).digest("hex");
  const hmac = (key, text) => createHmac("sha256", key).update(text).digest();
  const lines = signed.split(";").map((name) => `${name}:${header(name)}`);
  const request = ["POST", "/", new URL(url).search.slice(1), ...lines, "", signed, hash(body)].join("\n");
  const text = ["AWS4-HMAC-SHA256", header("x-amz-date"), scope, hash(request)].join("\n");
  if (hmac(scope.split("/").reduce(hmac, `AWS4${AWS_SECRET}`), text).toString("hex") !== signature)
    throw new Error("the AWS signature is wrong");
  return { id, region: scope.split("/")[1], signed: signed.split(";") };
}

function secretManager() {
  const secrets = new Map();
  let changes = 0;
  const page = (field, all, { pageToken = "0" }) => {
    const end = Number(pageToken) + 5;
    return { json: { [field]: all.slice(end - 5, end), nextPageToken: end < all.length ? `${end}` : undefined } };
  };
  const describe = (name, { labels, annotations, etag }) => {
    const filled = (map) => (Object.keys(map ?? {}).length > 0 ? map : undefined);
    return { name: name.replace("/shop/", "/42/"), labels: filled(labels), annotations: filled(annotations), etag };
  };
  function make(name, fields = {}) {
    secrets.set(name, { ...fields, etag: `"${++changes}"`, versions: [] });
    return secrets.get(name);
  }

  function access(name, { versions }, version) {
    const number = version === "latest" ? versions.length : Number(version);
    const { state, value } = versions[number - 1] ?? {};
    if (!value) return refusal("NOT_FOUND");
    if (state) return refusal("FAILED_PRECONDITION", `Secret Version [${name}] is in ${state} state.`);
    return { json: { name: `${name}/versions/${number}`, payload: { data: value.toString("base64") || undefined } } };
  }

  function handle({ method, path, query, json }) {
    const [, parent, id, rest] =
      /^\/v1\/(projects\/shop(?:\/locations\/[^/]+)?\/secrets)\/?([\w-]*)(.*)$/.exec(path) ?? [];
    if (!parent) return refusal("PERMISSION_DENIED");
    const name = `${parent}/${id || query.secretId}`;
    if (!id && method === "GET") {
      const listed = [...secrets].filter(([each]) => each.startsWith(parent));
      return page(
        "secrets",
        listed.map((each) => describe(...each)),
        query,
      );
    }
    const secret = secrets.get(name);
    if (!id) {
      if (parent.includes("/locations/") === "replication" in json) return refusal("INVALID_ARGUMENT");
      return secret ? refusal("ALREADY_EXISTS") : { json: describe(name, make(name, json)) };
    }
    if (!secret) return refusal("NOT_FOUND");
    if (rest.endsWith(":access")) return access(name, secret, rest.slice("/versions/".length, -":access".length));
    if (rest === "/versions" && query.filter === "state:ENABLED") {
      const enabled = secret.versions.flatMap(({ state }, at) => (state ? [] : { name: `${name}/versions/${at + 1}` }));
      return page("versions", enabled.reverse(), query);
    }
    if (rest === ":addVersion")
      return {
        json: { name: `${name}/versions/${secret.versions.push({ value: Buffer.from(json.payload.data, "base64") })}` },
      };
    if (rest) return undefined;
    if (method !== "GET" && (json ?? query).etag !== secret.etag)
      return refusal("FAILED_PRECONDITION", "The etag differs.");
    if (method === "DELETE") return secrets.delete(name) && { json: {} };
    if (method === "PATCH") {
      for (const field of query.updateMask.split(",")) secret[field] = json[field];
      secret.etag = `"${++changes}"`;
    }
    return { json: describe(name, secret) };
  }

  return {
    handle,
    stored: (id, parent = "projects/shop") => secrets.get(`${parent}/secrets/${id}`),
    /** Makes a secret with these versions, each a value or `{ value, state }`. */
    put(id, versions, fields = {}) {
      const all = versions.map((each) => ({ state: each.state, value: Buffer.from(each.value ?? each) }));
      make(`projects/shop/secrets/${id}`, fields).versions.push(...all);
    },
  };
}

export async function startGoogle() {
  const manager = secretManager();
  /** How each access token was got. */
  const logins = new Map();
  const issue = (login) => {
    const token = `ya29.${logins.size}`;
    logins.set(token, login);
    return token;
  };
  const granted = (login) => ({ json: { access_token: issue(login), expires_in: 3599, token_type: "Bearer" } });
  const loginOf = ({ headers }) => logins.get(headers.authorization?.replace("Bearer ", ""));
  const facts = {
    "project/project-id": "shop",
    "instance/attributes/cluster-location": "europe-west1",
    "instance/attributes/cluster-name": "main",
  };
  const instanceKeys = { AccessKeyId: "INSTANCE", SecretAccessKey: AWS_SECRET, Token: "session" };

  function grant({ assertion, ...form }) {
    if (!assertion) return granted(form);
    const at = assertion.lastIndexOf(".");
    const signature = Buffer.from(assertion.slice(at + 1), "base64url");
    const isSigned = verify("sha256", Buffer.from(assertion.slice(0, at)), keys.publicKey, signature);
    return isSigned ? granted({ ...form, ...claimsOf(assertion) }) : { status: 400, json: { error: "invalid_grant" } };
  }

  function handle(request) {
    const { method, path, query, headers, json, form } = request;
    if (path === "/token") return grant(form);
    if (path === "/sts/v1/token") return granted(form);
    if (path === "/securetoken/v1/identitybindingtoken") return granted(json);
    if (path === "/sidecar") return { json: { id_token: `sidecar ${headers.metadata}` } };
    if (path === "/latest/api/token" && method === "PUT") return { body: "imds" };
    if (path.startsWith("/latest/meta-data/") && headers["x-aws-ec2-metadata-token"] === "imds")
      return path.endsWith("/node")
        ? { json: instanceKeys }
        : { body: path.endsWith("/region") ? "eu-west-3" : "node" };
    if (path.startsWith("/computeMetadata/v1/") && headers["metadata-flavor"] === "Google") {
      if (path.endsWith("/default/token")) return granted({ from: "metadata" });
      if (path.endsWith("/default/identity") && query.format === "full")
        return { body: signed({ aud: query.audience, sub: "instance", exp: Math.floor(Date.now() / 1000) + 600 }) };
      return { body: facts[path.slice("/computeMetadata/v1/".length)] };
    }
    const caller = loginOf(request);
    if (!caller) return refusal("UNAUTHENTICATED");
    const [, email, action] = /^\/iam\/v1\/projects\/-\/serviceAccounts\/(.+):(\w+)$/.exec(path) ?? [];
    if (email && email !== EMAIL) return refusal("PERMISSION_DENIED");
    if (action === "signJwt") return { json: { keyId: "1", signedJwt: signed(JSON.parse(json.payload)) } };
    if (action !== "generateAccessToken") return manager.handle(request);
    const expireTime = new Date(Date.now() + 3600_000).toISOString();
    return { json: { accessToken: issue({ email, caller, ...json }), expireTime } };
  }

  const mock = await startMock(handle);
  const key = {
    type: "service_account",
    client_email: EMAIL,
    private_key_id: "1",
    private_key: keys.privateKey.export(pem),
    token_uri: `${mock.url}/token`,
  };
  return {
    mock,
    key,
    logins,
    stored: manager.stored,
    put: manager.put,
    /** The login whose token last asked for a path with this text in it. */
    loginFor: (text) => loginOf(mock.requests.findLast(({ path }) => path.includes(text))),
    env: {
      CLOUDSDK_API_ENDPOINT_OVERRIDES_SECRETMANAGER: `${mock.url}/`,
      CLOUDSDK_API_ENDPOINT_OVERRIDES_STS: `${mock.url}/sts/`,
      CLOUDSDK_API_ENDPOINT_OVERRIDES_SECURETOKEN: `${mock.url}/securetoken/`,
      CLOUDSDK_API_ENDPOINT_OVERRIDES_IAMCREDENTIALS: `${mock.url}/iam/`,
      GCE_METADATA_HOST: new URL(mock.url).host,
      // Keeps out the credentials of whoever runs the tests.
      CLOUDSDK_CONFIG: "/nonexistent",
      GOOGLE_APPLICATION_CREDENTIALS: "",
    },
  };
}
