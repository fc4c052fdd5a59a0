import { createPrivateKey } from "node:crypto";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { authorityOf, checkOperatorTokenFor, managedIdentityRequest } from "../../../src/remote/azure/login.ts";
import { SharedObjects } from "../../../src/remote/shared.ts";
import { parseCertificates } from "../../../src/template/pki/certificates.ts";
import { writeKeyStore } from "../../../src/template/pki/pkcs12.ts";
import { connectionFor } from "../contract.ts";
import { CLIENT_SECRET, entra, jwtOf, rsaCertificate } from "./entra.ts";

const ref = (name) => ({ name });
const mayBeOperator = { operatorIdentity: () => ({}) };
const asCluster = { access: { ...mayBeOperator, trusted: true } };

export const archiveOf = ({ der, key }) =>
  writeKeyStore(
    parseCertificates([{ der }]),
    createPrivateKey(key).export({ type: "pkcs8", format: "der" }),
    Buffer.of(),
  );

function setEnv(values) {
  for (const [name, value] of Object.entries(values)) {
    const before = process.env[name];
    vi.stubEnv(name, value);
    onTestFinished(() => void vi.stubEnv(name, before));
  }
}

export function testLogins(connect, { mock }) {
  const logIn = async (changes, connection?) => {
    await (await connect(changes, connection)).read("absent", {});
    return entra.logins.at(-1);
  };

  test("one login serves every sync, and a wrong secret names the cure", async () => {
    const [shared, before] = [new SharedObjects(), entra.logins.length];
    await logIn({}, { shared });
    expect(await logIn({}, { shared })).toMatchObject({ tenant: "tenant", scope: "https://vault.azure.net/.default" });
    expect(entra.logins.length - before).toBe(1);
    const authSecretRef = { clientId: ref("client"), clientSecret: ref("wrong") };
    await expect(logIn({ authSecretRef }, { shared })).rejects.toThrow(/refused the login.*has not expired/);
  });

  test("a certificate logs in as PEM, with a chain before it, and as PKCS#12", async () => {
    const [own, other] = await Promise.all([rsaCertificate(), rsaCertificate()]);
    const using = (bytes) => {
      const secret = async ({ name }) => Buffer.from(name === "bundle" ? bytes : name);
      return logIn(
        { authSecretRef: { clientId: ref("signer"), clientCertificate: ref("bundle") } },
        { access: { secret } },
      );
    };
    for (const bytes of [own.key + own.cert, other.cert + own.cert + own.key, await archiveOf(own)])
      expect(await using(bytes)).toMatchObject({ client_id: "signer", client_assertion: expect.any(String) });
    await expect(using(own.cert)).rejects.toThrow(/no RSA private key/);
    await expect(using("words")).rejects.toThrow(/not a certificate/);
  });

  test.for([
    ["no tenant", { tenantId: undefined }, /tenantId/],
    ["a path as the tenant", { tenantId: "a/b" }, /tenantId/],
    ["no credentials", { authSecretRef: undefined }, /needs clientId/],
    ["two proofs", { authSecretRef: { clientId: {}, clientSecret: {}, clientCertificate: {} } }, /either/],
  ])("a store with %s is refused", ([, changes, message]) => expect(connect(changes)).rejects.toThrow(message));

  test("a ServiceAccount's annotations and the store must agree", async () => {
    const as = (annotations, changes = {}) => {
      const account = { id: "shop/app", annotations: async () => annotations, token: async (aud) => jwtOf({ aud }) };
      const spec = { authType: "WorkloadIdentity", serviceAccountRef: ref("app"), ...changes };
      return logIn(spec, { access: { serviceAccount: () => account } });
    };
    const annotations = { "azure.workload.identity/client-id": "client", "azure.workload.identity/tenant-id": "other" };
    expect(await as({})).toMatchObject({ tenant: "tenant", client_id: "client" });
    expect(await as(annotations, { tenantId: "other" })).toMatchObject({ tenant: "other" });
    expect(await as(annotations, { useAzureSDK: true })).toMatchObject({ tenant: "tenant" });
    await expect(as(annotations)).rejects.toThrow(/tenant-id.*disagree/);
    await expect(as({}, { authSecretRef: undefined })).rejects.toThrow(/no annotation.*client-id/);
  });

  test("a ClusterSecretStore logs in with the Pod's token as it is now, or with a managed identity", async () => {
    const folder = await mkdtemp(join(tmpdir(), "sealwright-azure-"));
    onTestFinished(() => rm(folder, { recursive: true }));
    const file = join(folder, "token");
    setEnv({ AZURE_CLIENT_ID: "pod", AZURE_TENANT_ID: "home", AZURE_FEDERATED_TOKEN_FILE: file });
    const asPod = () => logIn({ authType: "WorkloadIdentity" }, asCluster);
    await expect(asPod()).rejects.toThrow(/cannot be read/);
    for (const round of [1, 2]) {
      const token = jwtOf({ aud: ["api://AzureADTokenExchange"], round });
      await writeFile(file, `${token}\n`);
      expect(await asPod()).toMatchObject({ tenant: "home", client_id: "pod", client_assertion: token });
    }
    const login = await logIn({ authType: "ManagedIdentity", identityId: "mine" }, asCluster);
    expect(login).toEqual({ resource: "https://vault.azure.net", client_id: "mine" });
  });

  test("a tenant's store gets no identity of the operator's, and none is sent to its URL", async () => {
    const sent = () => mock.requests.length + entra.mock.requests.length;
    const before = sent();
    for (const authType of ["ManagedIdentity", "WorkloadIdentity"]) {
      await expect(logIn({ authType })).rejects.toThrow(/may not act as the operator/);
      await expect(logIn({ authType }, { access: mayBeOperator })).rejects.toThrow(
        /only to https:..\*\.vault\.azure\.net/,
      );
    }
    // Connecting sends nothing.
    const customCloudConfig = { activeDirectoryEndpoint: mock.url };
    const spec = { authType: "WorkloadIdentity", vaultUrl: "https://shop.vault.azure.net", customCloudConfig };
    await expect(connect(spec, { access: mayBeOperator })).rejects.toThrow(/only to .*login\.microsoftonline/);
    expect(sent()).toBe(before);
  });

  test("the guard of the operator's token judges the whole domain", () => {
    const { access } = connectionFor({ access: mayBeOperator });
    const judge = (url) => () => checkOperatorTokenFor(access, new URL(url), "vault.example");
    expect(judge("https://Shop.vault.example/")).not.toThrow();
    for (const url of ["http://a.vault.example", "https://avault.example", "https://a.vault.example.test"])
      expect(judge(url)).toThrow(/sent only to/);
  });

  test("where the variables move nothing, the logins are the cloud's and the node's", () => {
    setEnv({ MSI_ENDPOINT: undefined, AZURE_AUTHORITY_HOST: "https://login.microsoftonline.com/" });
    expect(authorityOf("ChinaCloud")).toBe("https://login.chinacloudapi.cn");
    expect(() => authorityOf("AzureStackCloud")).toThrow(/needs customCloudConfig/);
    const [url, { query, asOperator }] = managedIdentityRequest("https://vault.azure.net", "/subscriptions/a");
    expect([new URL(url).pathname, asOperator, query.msi_res_id]).toEqual([
      "/metadata/identity/oauth2/token",
      true,
      "/subscriptions/a",
    ]);
  });

  test("a custom cloud's vault names its resource, which must be its own domain", async () => {
    const spec = {
      environmentType: "AzureStackCloud",
      useAzureSDK: true,
      customCloudConfig: { activeDirectoryEndpoint: entra.mock.url },
    };
    expect(await logIn(spec)).toMatchObject({
      scope: "https://127.0.0.1/stack/.default",
      client_secret: CLIENT_SECRET,
    });
    mock.fault = () => ({ status: 401, headers: { "www-authenticate": 'Bearer resource="https://other.example"' } });
    await expect(logIn(spec)).rejects.toThrow(/its own domain/);
  });
}
