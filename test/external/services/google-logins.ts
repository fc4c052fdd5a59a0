// The ways of logging in to Google, through the gcpsm provider.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { gcpsm } from "../../../src/features/external/providers/gcpsm/definition.ts";
import { SharedObjects } from "../../../src/remote/shared.ts";
import { entry, generated } from "../world.ts";
import { AWS_SECRET, checkAwsSignature, claimsOf, EMAIL, SCOPE } from "./google.ts";
import { rsaKeyPair } from "../../support/rsa.ts";

const AUDIENCE = "//iam.googleapis.com/projects/42/locations/global/workloadIdentityPools/pool/providers/cluster";
const EXCHANGE = {
  grant_type: "urn:ietf:params:oauth:grant-type:token-exchange",
  requested_token_type: "urn:ietf:params:oauth:token-type:access_token",
  subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
  scope: SCOPE,
};
const IMPERSONATION = `https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/${EMAIL}:generateAccessToken`;
const asOperator = { access: { operatorIdentity: () => ({}) } };

function setEnv(variables) {
  for (const [name, value] of Object.entries(variables)) {
    const before = process.env[name];
    vi.stubEnv(name, value);
    onTestFinished(() => void vi.stubEnv(name, before));
  }
}

async function saved(content) {
  const folder = await mkdtemp(join(tmpdir(), "sealwright-google-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, "file"), typeof content === "string" ? content : JSON.stringify(content));
  return join(folder, "file");
}

function awsRequestIn({ subject_token: token, subject_token_type: type }) {
  expect(type).toBe("urn:ietf:params:aws:token-type:aws4_request");
  const { url, method, headers: list } = JSON.parse(decodeURIComponent(token));
  const headers = Object.fromEntries(list.map(({ key, value }) => [key, value]));
  expect([method, headers["x-goog-cloud-target-resource"]]).toEqual(["POST", AUDIENCE]);
  return { url, ...checkAwsSignature(url, headers) };
}

export function loginsAlone(connect, { mock, key, logins, loginFor }) {
  const withKey = (text) => ({ secretRef: { secretAccessKeySecretRef: { name: text } } });
  const account = (source, more = {}) => ({
    type: "external_account",
    audience: AUDIENCE,
    credential_source: source,
    ...more,
  });
  const withConfig = (file, more = {}) => ({
    workloadIdentityFederation: { credConfig: { name: JSON.stringify(file), key: "key" }, ...more },
  });
  const sidecar = {
    url: `${mock.url}/sidecar`,
    headers: { Metadata: "True" },
    format: { type: "json", subject_token_field_name: "id_token" },
  };
  async function loginWith(auth, connection?, changes = {}) {
    await (await connect({ auth, ...changes }, connection)).read("absent", {});
    return loginFor("/absent/");
  }

  test("a key logs in once for all its stores, also when it was saved with a byte order mark", async () => {
    const [shared, before] = [new SharedObjects(), logins.size];
    const login = await loginWith(withKey(JSON.stringify(key)), { shared });
    await loginWith(withKey(`\ufeff${JSON.stringify(key, null, 2)}\r\n`), { shared }, { location: "europe-west1" });
    expect(logins.size - before).toBe(1);
    expect(login).toMatchObject({ iss: EMAIL, scope: SCOPE, aud: key.token_uri, exp: login.iat + 3600 });
  });

  test("a bad key is refused with its cure, and not quoted", async () => {
    const other = rsaKeyPair().privateKey.export({
      type: "pkcs8",
      format: "pem",
    });
    const failure = (file) => {
      const secret = async () => Buffer.from(JSON.stringify(file));
      return loginWith(withKey("key"), { access: { secret } }).catch(({ message }) => message);
    };
    expect(await failure({ ...key, private_key: other })).toMatch(/refused the login.*neither deleted nor disabled/);
    expect(await failure({ ...key, private_key: "quoted" })).toMatch(/^the Google key's private_key holds no RSA/);
    expect(await failure(account({ file: "/quoted" }))).toMatch(/^the key "" of Secret "key" is not a Google service/);
    await expect(connect({ projectID: undefined })).rejects.toThrow(/needs projectID/);
  });

  test("a key's token_uri keeps to --store-allowed-servers", async () => {
    const sent = mock.requests.length;
    const moved = withKey(JSON.stringify({ ...key, token_uri: "http://127.0.0.1:1/token" }));
    const login = loginWith(moved, { environment: { allowedServers: [mock.url] } });
    await expect(login).rejects.toMatchObject({ reason: "ForbiddenServer" });
    expect(mock.requests.length).toBe(sent);
  });

  test("a tenant gets none of the operator's identities, even one that is logged in", async () => {
    const shared = new SharedObjects();
    await loginWith(undefined, { ...asOperator, shared });
    const sent = mock.requests.length;
    for (const auth of [undefined, {}, withConfig(account(sidecar), { externalTokenEndpoint: sidecar.url })]) {
      await expect(loginWith(auth, { shared })).rejects.toMatchObject({ reason: "OperatorIdentity" });
      expect(gcpsm.usesOperatorIdentity({ auth })).toBe(true);
    }
    expect([mock.requests.length, gcpsm.usesOperatorIdentity({ auth: withKey("key") })]).toEqual([sent, false]);
  });

  test("the operator's identity and project come from the metadata server", async () => {
    expect(await loginWith(undefined, asOperator, { projectID: undefined })).toEqual({ from: "metadata" });
  });

  test("the operator's file may be a key, a user's login or an external account", async () => {
    const user = { client_id: "id", client_secret: "secret", refresh_token: "refresh" };
    const external = account(
      { file: await saved("projected\n") },
      { service_account_impersonation_url: IMPERSONATION },
    );
    const file = await saved("");
    setEnv({ GOOGLE_APPLICATION_CREDENTIALS: file });
    for (const [content, login] of [
      [key, { iss: EMAIL }],
      [
        { type: "authorized_user", token_uri: key.token_uri, ...user },
        { grant_type: "refresh_token", ...user },
      ],
      [
        external,
        { email: EMAIL, scope: [SCOPE], caller: { ...EXCHANGE, audience: AUDIENCE, subject_token: "projected" } },
      ],
    ]) {
      await writeFile(file, JSON.stringify(content));
      expect(await loginWith(undefined, asOperator)).toMatchObject(login);
    }
  });

  test("AWS keys are federated with a signed request", async () => {
    const held = { aws_access_key_id: "TENANT\n", aws_secret_access_key: AWS_SECRET };
    const secret = async (_ref, name) => Buffer.from(held[name] ?? "");
    const awsSecurityCredentials = { region: "eu-west-1", awsCredentialsSecretRef: { name: "aws" } };
    const auth = { workloadIdentityFederation: { audience: AUDIENCE, awsSecurityCredentials } };
    expect(awsRequestIn(await loginWith(auth, { access: { secret } }))).toEqual({
      url: "https://sts.eu-west-1.amazonaws.com?Action=GetCallerIdentity&Version=2011-06-15",
      id: "TENANT",
      region: "eu-west-1",
      signed: ["host", "x-amz-date", "x-goog-cloud-target-resource"],
    });
    held.aws_session_token = "session";
    expect(awsRequestIn(await loginWith(auth, { access: { secret } })).signed).toContain("x-amz-security-token");
  });

  test("credConfig takes its token from externalTokenEndpoint, or from the AWS instance", async () => {
    const more = { externalTokenEndpoint: sidecar.url, audience: "stated", gcpServiceAccountEmail: EMAIL };
    expect(await loginWith(withConfig(account(sidecar), more), asOperator)).toMatchObject({
      email: EMAIL,
      caller: { audience: "stated", subject_token: "sidecar True" },
    });
    const unset = { AWS_REGION: "", AWS_DEFAULT_REGION: "", AWS_ACCESS_KEY_ID: "", AWS_EC2_METADATA_DISABLED: "" };
    setEnv({ AWS_EC2_METADATA_SERVICE_ENDPOINT: mock.url, ...unset });
    const login = await loginWith(withConfig(account({ environment_id: "aws1" })), asOperator);
    expect(awsRequestIn(login)).toMatchObject({ id: "INSTANCE", region: "eu-west-3" });
  });

  test("credConfig reads no file, runs nothing, and sends its token only to Google", async () => {
    const sent = mock.requests.length;
    const listed = { externalTokenEndpoint: sidecar.url };
    for (const [auth, message] of [
      [withConfig(account({ file: await saved("private") })), /may not read a file/],
      [withConfig(account({ executable: { command: "true" } })), /No executable is run/],
      [withConfig(account(sidecar)), /equal to externalTokenEndpoint/],
      [withConfig(account(sidecar, { token_url: `${mock.url}/v1/token` }), listed), /token_url must be Google's/],
      [
        withConfig(account(sidecar, { token_url: "https://sts.invalid/v1/token" }), listed),
        /token_url must be Google's/,
      ],
      [withConfig(account(sidecar, { service_account_impersonation_url: mock.url }), listed), /must name an account/],
      [withConfig(account(sidecar, { audience: "" }), listed), /needs audience/],
      [withConfig(account(sidecar), { serviceAccountRef: { name: "app" } }), /exactly one/],
      [withConfig(key), /not an external_account file/],
    ])
      await expect(connect({ auth }, asOperator)).rejects.toThrow(message);
    expect(mock.requests.length).toBe(sent);
  });
}

export function loginsInCluster(setUp, { put, logins, loginFor }) {
  async function loginWith(t, name, gcpsm) {
    put(t.key(name), ["one"]);
    await t.store(name, { gcpsm });
    await t.declare({ secretStoreRef: { name }, data: [entry("value", t.key(name), "")] }, name);
    await t.holds(name, { value: "one" });
    return loginFor(t.key(name));
  }

  test("a tenant's ServiceAccount logs in with GKE's workload identity", async () => {
    const t = await setUp();
    await t.serviceAccount("plain");
    await t.serviceAccount("bound", { "iam.gke.io/gcp-service-account": EMAIL });
    const audience = (project, location, name) =>
      `identitynamespace:${project}.svc.id.goog:https://container.googleapis.com/v1/projects/${project}/locations/${location}/clusters/${name}`;
    const serviceAccountRef = { name: "plain", audiences: ["more"] };
    const plain = await loginWith(t, "plain", { auth: { workloadIdentity: { serviceAccountRef } } });
    expect(plain).toMatchObject({ ...EXCHANGE, audience: audience("shop", "europe-west1", "main") });
    const { sub, aud } = claimsOf(plain.subject_token);
    expect([sub, aud]).toEqual([`system:serviceaccount:${t.ns}:plain`, ["shop.svc.id.goog", "more"]]);
    const cluster = { clusterProjectID: "infra", clusterLocation: "us-east1", clusterName: "other" };
    const auth = { workloadIdentity: { serviceAccountRef: { name: "bound" }, ...cluster } };
    expect(await loginWith(t, "bound", { projectID: "shop", auth })).toMatchObject({
      email: EMAIL,
      caller: { audience: audience("infra", "us-east1", "other") },
    });
  });

  test("a ServiceAccount is federated, and a refused impersonation names the role", async () => {
    const t = await setUp();
    await t.serviceAccount("app", { "iam.gke.io/gcp-service-account": EMAIL });
    const federation = { audience: AUDIENCE, serviceAccountRef: { name: "app", audiences: ["pool"] } };
    const config = (more) => ({ projectID: "shop", auth: { workloadIdentityFederation: { ...federation, ...more } } });
    const { email, caller } = await loginWith(t, "federated", config({}));
    expect([email, caller.audience, claimsOf(caller.subject_token).aud]).toEqual([EMAIL, AUDIENCE, ["pool"]]);
    await t.store("other", { gcpsm: config({ gcpServiceAccountEmail: "other@shop.iam.gserviceaccount.com" }) });
    await t.failing("other", /roles\/iam.workloadIdentityUser on other@/, "SecretStore");
  });

  test("GCRAccessToken gives a workload identity's token with its true end, and never the operator's", async () => {
    const t = await setUp();
    await t.serviceAccount("app", { "iam.gke.io/gcp-service-account": EMAIL });
    const auths = { bound: { workloadIdentity: { serviceAccountRef: { name: "app" } } }, ambient: {} };
    for (const [name, auth] of Object.entries(auths)) {
      await t.generator("GCRAccessToken", name, { projectID: "shop", auth });
      await t.declare({ dataFrom: [generated("GCRAccessToken", name)] }, name);
    }
    await t.failing("ambient", /operator's own identity/);
    await t.ready("bound");
    const { password, expiry } = await t.data("bound");
    expect(logins.get(password).email).toBe(EMAIL);
    expect(expiry - Date.now() / 1000).toBeCloseTo(3600, -3);
  });

  test("a store with no auth serves only as a ClusterSecretStore", async () => {
    const t = await setUp();
    await t.store("ambient", { gcpsm: { projectID: "shop" } });
    await t.failing("ambient", /operator's own identity/, "SecretStore");
    put(t.key(), ["one"]);
    const secretStoreRef = await t.clusterStore({ provider: { gcpsm: {} } });
    await t.declare({ secretStoreRef, data: [entry("value", t.key(), "")] });
    await t.holds("app", { value: "one" });
    expect(loginFor(t.key())).toEqual({ from: "metadata" });
  });
}
