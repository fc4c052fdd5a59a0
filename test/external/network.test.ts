// The stores' clients, in this process, against real servers that only a proxy can name.
import { writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { KMS } from "@aws-sdk/client-kms";
import { SecretsManager } from "@aws-sdk/client-secrets-manager";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { openRemote } from "../../src/features/external/providers/kubernetes/remote.ts";
import { Client } from "../../src/kube/client.ts";
import { loadCredentials } from "../../src/kube/credentials.ts";
import { Transport } from "../../src/kube/transport.ts";
import { openAccount } from "../../src/remote/aws/account.ts";
import { googleTokens } from "../../src/remote/kms/google.ts";
import { Server } from "../../src/remote/http.ts";
import { awsKms } from "../../src/remote/kms/aws.ts";
import { gcpKms } from "../../src/remote/kms/gcp.ts";
import { SharedObjects } from "../../src/remote/shared.ts";
import { freePort } from "../../src/sandbox/ports.ts";
import { startCluster } from "../support/index.ts";
import { startMoto } from "../support/moto.ts";
import { selfSigned } from "./certificates.ts";
import { listen, resolveNothing, secured, startForwardProxy, startSocksProxy } from "./forward-proxy.ts";

let cluster, moto, pair;
beforeAll(async () => {
  [cluster, moto, pair] = await Promise.all([
    startCluster({ crds: "none", vault: true }),
    startMoto(),
    selfSigned("store.test"),
  ]);
});
afterAll(() => Promise.all([cluster?.stop(), moto?.stop()]));

const setEnv = (variables) => Object.entries(variables).forEach(([name, value]) => vi.stubEnv(name, value));
beforeEach(() => {
  resolveNothing();
  for (const name of Object.keys(process.env)) if (/^(AWS_|GOOGLE_)|_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  const absent = join(cluster.folder, "absent");
  setEnv({
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_CONFIG_FILE: absent,
    AWS_SHARED_CREDENTIALS_FILE: absent,
    CLOUDSDK_CONFIG: absent,
  });
});
afterEach(() => (vi.unstubAllEnvs(), vi.useRealTimers()));

const file = async (name, text) => (await writeFile(join(cluster.folder, name), text), join(cluster.folder, name));
const portOf = (url) => new URL(url).port;
const failure = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  );

function connection({ trusted = true, secret = "", ...settings } = {}) {
  const shared = new SharedObjects();
  onTestFinished(() => shared.close());
  const environment = {
    timeoutMs: 20_000,
    allowedServers: [],
    cluster: { url: cluster.server },
    share: shared.share.bind(shared),
    measure: (_provider, _call, ask) => ask(),
    ...settings,
  };
  const access = { trusted, secret: async () => Buffer.from(secret), operatorIdentity: () => undefined };
  return { access, environment, retry: { maxRetries: 0 } };
}

function askVault(url, settings?) {
  const server = new Server(url, { ca: Buffer.from(pair.cert) }, connection(settings));
  onTestFinished(() => server.close());
  return server.send({
    method: "GET",
    path: "/v1/auth/token/lookup-self",
    headers: { "x-vault-token": cluster.vault.token },
  });
}

async function askAws(config = {}, settings?) {
  return listSecrets(await openAccount({ region: "eu-west-1", ...config }, connection(settings)));
}
const listSecrets = (account) =>
  account.call("secretsmanager:ListSecrets", () => account.client("SECRETSMANAGER", SecretsManager).listSecrets({}));
const KEYS = { AWS_ACCESS_KEY_ID: "test", AWS_SECRET_ACCESS_KEY: "test" };
const ROLE = "arn:aws:iam::123456789012:role/reader";

describe.for(["https", "http"])("over %s", (scheme) => {
  const variable = `${scheme.toUpperCase()}_PROXY`;
  const named = async (url) => `${scheme}://store.test:${scheme === "http" ? portOf(url) : await secured(url, pair)}`;
  const route = (url, method) => `${scheme === "http" ? method : "CONNECT"} ${new URL(url).host}`;
  async function awsBehind(proxy) {
    const url = await named(moto.url);
    setEnv({ [variable]: proxy, AWS_ENDPOINT_URL: url, AWS_CA_BUNDLE: await file("aws.pem", pair.cert) });
    return url;
  }

  test("Vault is reached through an http, https or socks5 proxy, unless NO_PROXY lists it", async () => {
    const url = await named(cluster.vault.url);
    for (const proxy of [await startForwardProxy(), await startForwardProxy(pair), await startSocksProxy()]) {
      setEnv({ [variable]: proxy.url });
      expect((await askVault(url)).body).toContain('"root"');
      expect(proxy.seen).toEqual([route(url, proxy.url.startsWith("socks") ? "CONNECT" : "GET")]);
    }
    setEnv({ no_proxy: ".test" });
    await expect(askVault(url)).rejects.toThrow(/does not resolve/);
  });

  test("a tenant may use a name that only the proxy resolves, if it speaks TLS or is listed", async () => {
    const [url, proxy] = [await named(cluster.vault.url), await startForwardProxy()];
    setEnv({ [variable]: proxy.url });
    const unlisted = await askVault(url, { trusted: false }).catch((error) => error);
    expect(unlisted).toMatchObject(scheme === "https" ? { status: 200 } : { reason: "ForbiddenServer" });
    expect(proxy.seen).toHaveLength(scheme === "https" ? 1 : 0);
    expect((await askVault(url, { trusted: false, allowedServers: ["store.test"] })).status).toBe(200);
  });

  test("AWS's clients take the proxy: the default chain's STS, a role's STS, a store and KMS", async () => {
    const proxy = await startForwardProxy();
    const url = await awsBehind(proxy.url);
    setEnv({ AWS_ROLE_ARN: ROLE, AWS_WEB_IDENTITY_TOKEN_FILE: await file("token", "a.b.c") });
    expect((await askAws({ role: ROLE })).SecretList).toEqual([]);
    expect(proxy.seen).toEqual(Array(3).fill(route(url, "POST")));

    const keys = { accessKeyId: "test", secretAccessKey: "test" };
    const { KeyMetadata } = await new KMS({ endpoint: moto.url, region: "eu-west-1", credentials: keys }).createKey({});
    const kms = awsKms({ keyID: KeyMetadata.Arn }, keys);
    expect(String(await kms.unwrap(await kms.wrap(Buffer.from("key"))))).toBe("key");
  });

  test("a proxy that refuses, is down or is silent is named, and its password is not", async () => {
    const [vault, proxy, socks] = [await named(cluster.vault.url), await startForwardProxy(), await startSocksProxy()];
    const google = { type: "authorized_user", client_id: "", client_secret: "", refresh_token: "", token_uri: vault };
    const down = `127.0.0.1:${await freePort()}`;
    const webIdentity = { AWS_ROLE_ARN: ROLE, AWS_WEB_IDENTITY_TOKEN_FILE: await file("token", "a.b.c") };
    const stores = [() => askVault(vault, { timeoutMs: 1000 }), () => askAws({}, { timeoutMs: 1000 })];
    const others = [
      () => awsKms({ keyID: "k", region: "eu-west-1" }).wrap(Buffer.from("key")),
      () => googleTokens(Buffer.from(JSON.stringify(google)), "scope")(),
      () => (setEnv({ AWS_ACCESS_KEY_ID: undefined, ...webIdentity }), askAws()),
    ];
    async function expectNamed(url, host, cause, clients = [...stores, ...others]) {
      await awsBehind(url);
      setEnv(KEYS);
      for (const ask of clients) {
        const { message, reason } = await failure(ask());
        expect(message).toContain(`the proxy at ${host}`);
        expect(message).toMatch(cause);
        expect(message).not.toContain("hunter");
        expect(reason).toMatch(/^(Unreachable|KmsError)$/);
      }
    }
    await expectNamed(proxy.url.replace("hunter2", "hunter3"), proxy.host, /407.*password/);
    await expectNamed(socks.url.replace("hunter2", "hunter3"), socks.host, /password/);
    await expectNamed(proxy.url.replace(proxy.host, down), down, /ECONNREFUSED/);
    proxy.refuseWith = 403;
    await expectNamed(proxy.url, proxy.host, /answered 403/);
    proxy.silent = true;
    await expectNamed(proxy.url, proxy.host, /did not answer|ETIMEDOUT/, stores);
  });
});

test("Google's KMS and its token service take the proxy, and its metadata server does not", async () => {
  const reply = JSON.stringify({ access_token: "token", expires_in: 3600, ciphertext: btoa("wrapped") });
  const host = `store.test:${await listen(createServer((_request, response) => response.end(reply)))}`;
  const proxy = await startForwardProxy();
  setEnv({
    HTTP_PROXY: proxy.url,
    CLOUDSDK_API_ENDPOINT_OVERRIDES_CLOUDKMS: `http://${host}`,
    GCE_METADATA_HOST: host,
  });
  const login = {
    type: "authorized_user",
    client_id: "",
    client_secret: "",
    refresh_token: "",
    token_uri: `http://${host}`,
  };
  const kms = gcpKms({ name: "key" }, Buffer.from(JSON.stringify(login)));
  expect(String(await kms.wrap(Buffer.from("key")))).toBe("wrapped");
  await expect(googleTokens(undefined, "scope")()).rejects.toThrow(/Unreachable/);
  expect(proxy.seen).toEqual([`POST ${host}`, `POST ${host}`]);
});

describe("AWS", () => {
  /** Stands in for AWS where keys must be refused, which the emulator never does. */
  async function startKeyChecker() {
    const state = { used: [], revoked: undefined };
    const server = createServer(({ headers }, response) => {
      state.used.push(/Credential=(\w+)/.exec(headers.authorization)[1]);
      if (state.used.at(-1) !== state.revoked) response.end('{"SecretList":[],"CiphertextBlob":"AAAA"}');
      else response.writeHead(400).end('{"__type":"UnrecognizedClientException"}');
    });
    setEnv({ AWS_ENDPOINT_URL: `http://127.0.0.1:${await listen(server)}` });
    return state;
  }

  test.for(["a store", "KMS"])("%s reads a rotated credentials file after a minute, or a refusal", async (user) => {
    const aws = await startKeyChecker();
    const rotate = (id) => file("credentials", `[default]\naws_access_key_id=${id}\naws_secret_access_key=x\n`);
    setEnv({ AWS_SHARED_CREDENTIALS_FILE: await rotate("FIRST") });
    const account = await openAccount({ region: "eu-west-1" }, connection());
    const kms = awsKms({ keyID: "k", region: "eu-west-1" });
    const ask = () => (user === "KMS" ? kms.wrap(Buffer.from("key")) : listSecrets(account));
    await ask();
    await rotate("SECOND");
    await ask();
    vi.setSystemTime(Date.now() + 61_000);
    await ask();
    await rotate("THIRD");
    aws.revoked = "SECOND";
    await expect(ask()).rejects.toThrow(/keys are wrong|UnrecognizedClient/);
    await ask();
    expect(aws.used).toEqual(["FIRST", "FIRST", "SECOND", "SECOND", "THIRD"]);
  });

  test("keys that expire are kept until then", async () => {
    const proxy = await startForwardProxy();
    setEnv({ HTTP_PROXY: proxy.url, AWS_ENDPOINT_URL: `http://store.test:${portOf(moto.url)}` });
    setEnv({ AWS_ROLE_ARN: ROLE, AWS_WEB_IDENTITY_TOKEN_FILE: await file("token", "a.b.c") });
    const account = await openAccount({ region: "eu-west-1" }, connection());
    await account.validate();
    vi.setSystemTime(Date.now() + 120_000);
    await account.validate();
    expect(proxy.seen).toHaveLength(1);
  });

  test("an empty region is the operator's", async () => {
    const open = (region) => openAccount({ region }, connection());
    await expect(open("")).rejects.toThrow(/region is empty, and the operator has no AWS_REGION/);
    setEnv({ ...KEYS, AWS_ENDPOINT_URL: moto.url, AWS_DEFAULT_REGION: "us-west-2" });
    expect(await (await open("")).place()).toMatch(/\d{12} in us-west-2$/);
    setEnv({ AWS_REGION: "eu-north-1" });
    expect(await (await open("")).place()).toMatch(/in eu-north-1$/);
    expect(await (await open("eu-west-1")).place()).toMatch(/in eu-west-1$/);
  });

  test("a CA that is not in AWS_CA_BUNDLE is not trusted", async () => {
    setEnv({ ...KEYS, AWS_ENDPOINT_URL: `https://127.0.0.1:${await secured(moto.url, pair)}` });
    await expect(askAws()).rejects.toMatchObject({ reason: "Untrusted" });
    setEnv({ AWS_CA_BUNDLE: await file("aws.pem", pair.cert) });
    expect((await askAws()).SecretList).toEqual([]);
  });
});

describe("a kubeconfig", () => {
  const kubeconfig = (fields) =>
    JSON.stringify({
      "current-context": "c",
      contexts: [{ name: "c", context: { cluster: "c", user: "u" } }],
      clusters: [
        { name: "c", cluster: { server: cluster.server, "certificate-authority-data": btoa(cluster.ca), ...fields } },
      ],
      users: [{ name: "u", user: { token: cluster.token } }],
    });
  const open = (fields, { access, environment } = connection()) =>
    openRemote(
      { authRef: {} },
      { environment, access: { ...access, secret: async () => Buffer.from(kubeconfig(fields)) } },
    );
  const ask = async (fields, through?) =>
    (await (await open(fields, through)).send("Get", "GET", "api/v1/namespaces")).status;

  test("in authRef has its proxy-url and tls-server-name honoured, in place of HTTPS_PROXY", async () => {
    const [own, operators] = [await startForwardProxy(), await startForwardProxy()];
    setEnv({ HTTPS_PROXY: operators.url });
    const server = `https://store.test:${portOf(cluster.server)}`;
    const tenant = connection({ trusted: false });
    await expect(ask({ server }, tenant)).rejects.toThrow(/certificate for another name/);
    const renamed = { server, "tls-server-name": "kubernetes.default" };
    expect(await ask(renamed, tenant)).toBe(200);
    expect(await ask({ ...renamed, "proxy-url": own.url }, tenant)).toBe(200);
    expect([operators.seen.length, own.seen.length]).toEqual([2, 1]);
  });

  test("in authRef skips verification only if it says so and has no CA", async () => {
    const [shared, noCa] = [connection(), { "certificate-authority-data": undefined }];
    expect(await ask({ ...noCa, "insecure-skip-tls-verify": true }, shared)).toBe(200);
    await expect(ask(noCa, shared)).rejects.toMatchObject({ reason: "Untrusted" });
    const both = { "certificate-authority-data": btoa(pair.cert), "insecure-skip-tls-verify": true };
    await expect(ask(both, shared)).rejects.toMatchObject({ reason: "Untrusted" });
  });

  test("of a tenant has its proxy-url judged, even when its server is the operator's own", async () => {
    const proxy = await startForwardProxy();
    const listing = (...allowedServers) => connection({ trusted: false, allowedServers });
    const { message, reason } = await failure(open({ "proxy-url": proxy.url }, listing(cluster.server)));
    expect([reason, message]).toEqual([
      "ForbiddenServer",
      `http://${proxy.host} is not in the operator's --store-allowed-servers.`,
    ]);
    await expect(open({ "proxy-url": "ftp://proxy" })).rejects.toMatchObject({ reason: "InvalidSpec" });
    expect(await ask({ "proxy-url": proxy.url }, listing(cluster.server, proxy.host))).toBe(200);
  });

  test("of the CLI or the operator takes the same proxies", async () => {
    const server = `https://kubernetes.default:${portOf(cluster.server)}`;
    const path = await file("proxied.kubeconfig", kubeconfig({ server }));
    async function askThrough(HTTPS_PROXY) {
      const client = new Client(new Transport(await loadCredentials({ kubeconfig: path }, { HTTPS_PROXY })));
      onTestFinished(() => client.close());
      return (await client.request({ method: "GET", path: "/api", timeoutMs: 20_000 })).status;
    }
    const proxy = await startForwardProxy();
    for (const { url } of [proxy, await startSocksProxy()]) expect(await askThrough(url)).toBe(200);
    await expect(askThrough(proxy.host)).rejects.toThrow(`the proxy at ${proxy.host} answered 407`);
    await expect(askThrough(`127.0.0.1:${await freePort()}`)).rejects.toThrow(/the proxy at .*ECONNREFUSED/);
  });
});
