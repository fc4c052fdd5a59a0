// The ways of getting a token from Microsoft Entra ID.
import { createHash, randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import * as z from "zod";
import { Problem } from "../../problem.ts";
import type { Access, ServiceAccount } from "../connection.ts";
import { encodePath } from "../http.ts";
import type { Token } from "../identity.ts";
import { nowInSeconds, signJwt } from "../jwt.ts";
import { tokenFor, type Exchange, type LoginCall, type ServiceConnection } from "../service.ts";
import { clouds, isInDomain, type CloudName } from "./clouds.ts";

export const CLIENT_ANNOTATION = "azure.workload.identity/client-id";
export const TENANT_ANNOTATION = "azure.workload.identity/tenant-id";
const METADATA_SERVER = "http://169.254.169.254/metadata/identity/oauth2/token";
const ASSERTION_SECONDS = 600;

export interface AzureLogin {
  /** Whatever tells these credentials from others. */
  identity: unknown[];
  /** @param resource the URL of the API that the token is for. */
  token(exchange: Exchange, resource: string): Promise<Token>;
}

/** An application or a user-assigned identity, and the server that knows it. */
export interface Application {
  authority: string;
  tenant: string;
  client: string;
}

const tokenReply = z
  .object({ access_token: z.string().min(1), expires_in: z.coerce.number().optional() })
  .transform((reply) => tokenFor(reply.access_token, reply.expires_in));

export function authorityOf(name: CloudName): string {
  const moved = process.env.AZURE_AUTHORITY_HOST;
  // Azure's webhook sets the variable to the cluster's own cloud, and a store may be in another.
  if (moved && !Object.values(clouds).some(({ login }) => moved.includes(`//${login}`))) return moved;
  const cloud = clouds[name];
  if (cloud) return `https://${cloud.login}`;
  throw new Problem("InvalidSpec", `${name} needs customCloudConfig.activeDirectoryEndpoint.`);
}

/** Throws unless the operator's own token may be sent to this server. Whoever gets it can use it at any other. */
export function checkOperatorTokenFor(access: Access, server: URL, domain: string | undefined): void {
  access.operatorIdentity();
  if (access.trusted || isInDomain(server, domain)) return;
  const cause = `the operator's Azure token is sent only to https://*.${domain ?? "a known cloud's domain"}`;
  throw new Problem("OperatorIdentity", `${cause}. Give the ${access.owner.kind} credentials of its own.`);
}

type Proof = (tokenUrl: string) => Promise<Record<string, string>>;

function clientCredentials(application: Application, identity: unknown, proof: Proof, cure: string): AzureLogin {
  const { authority, tenant, client } = application;
  if (!/^[\w.-]+$/.test(tenant))
    throw new Problem("InvalidSpec", "tenantId must be the tenant's ID or domain. Set it.");
  const url = `${authority.replace(/\/$/, "")}/${encodePath(tenant)}/oauth2/v2.0/token`;
  return {
    identity: [url, client, identity],
    async token(exchange, resource) {
      const request = { grant_type: "client_credentials", client_id: client, scope: `${resource}/.default` };
      return exchange(url, { name: "Login", form: { ...request, ...(await proof(url)) }, cure }, tokenReply);
    },
  };
}

const assertion = (jwt: string) => ({
  client_assertion_type: "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
  client_assertion: jwt,
});

export function withSecret(application: Application, secret: string): AzureLogin {
  const cure = "Check the tenant and the client ID, and that the secret has not expired";
  return clientCredentials(application, ["secret", secret], () => Promise.resolve({ client_secret: secret }), cure);
}

export function withCertificate(application: Application, bundle: Buffer): AzureLogin {
  const proof: Proof = async (aud) => {
    const { leaf, key } = await (await import("./certificates.ts")).readBundle(bundle, "clientCertificate");
    if (key?.asymmetricKeyType !== "rsa")
      throw new Problem("InvalidSpec", "clientCertificate holds no RSA private key. Add the certificate's key.");
    const header = { x5t: createHash("sha1").update(leaf.raw).digest("base64url"), x5c: [leaf.raw.toString("base64")] };
    const [{ client }, nbf] = [application, nowInSeconds()];
    const claims = { aud, iss: client, sub: client, jti: randomUUID(), nbf, exp: nbf + ASSERTION_SECONDS };
    return assertion(signJwt(key, claims, header));
  };
  const cure = "Check the tenant and the client ID, and that the application has this certificate";
  return clientCredentials(application, ["certificate", bundle.toString("base64")], proof, cure);
}

const federated = (subject: string) =>
  `Give the identity a federated credential for the cluster's issuer and ${subject}`;

export function withServiceAccount(application: Application, account: ServiceAccount, more: string[] = []): AzureLogin {
  if (!application.client || !application.tenant) {
    const absent = application.client ? TENANT_ANNOTATION : CLIENT_ANNOTATION;
    throw new Problem("InvalidSpec", `ServiceAccount "${account.id}" has no annotation ${absent}. Add it.`);
  }
  const audiences = ["api://AzureADTokenExchange", ...more];
  const proof = async () => assertion(await account.token(audiences, ASSERTION_SECONDS));
  const cure = federated(`the subject system:serviceaccount:${account.id.replace("/", ":")}`);
  return clientCredentials(application, ["account", account.id, audiences], proof, cure);
}

/** The workload identity that Azure's webhook has given the operator's Pod. */
export function withPodToken(access: ServiceConnection["access"], authority: string): AzureLogin {
  access.operatorIdentity();
  const { AZURE_CLIENT_ID: client, AZURE_TENANT_ID: tenant, AZURE_FEDERATED_TOKEN_FILE: file } = process.env;
  if (!client || !tenant || !file) {
    const cause = "the operator lacks AZURE_CLIENT_ID, AZURE_TENANT_ID or AZURE_FEDERATED_TOKEN_FILE";
    const cure = "Label its Pod azure.workload.identity/use=true, or set serviceAccountRef";
    throw new Problem("OperatorIdentity", `${cause}. ${cure}.`);
  }
  const proof = async () => {
    const token = await readFile(file, "utf8").catch(() => {
      throw new Problem("OperatorIdentity", "the file in AZURE_FEDERATED_TOKEN_FILE cannot be read. Check its volume.");
    });
    return assertion(token.trim());
  };
  return clientCredentials({ authority, tenant, client }, "pod", proof, federated("the operator's ServiceAccount"));
}

/** @param id a client ID, or with slashes a resource ID. Without it, the node's only identity. */
export function managedIdentityRequest(resource: string, id = ""): [url: string, call: LoginCall] {
  const fields = { resource, [id.includes("/") ? "msi_res_id" : "client_id"]: id || undefined };
  const cure = "Check that the identity is assigned to the node, and set identityId if the node has several";
  const call = { name: "Login", asOperator: true, headers: { metadata: "true" }, cure };
  const moved = process.env.MSI_ENDPOINT;
  if (moved) return [moved, { ...call, form: fields }];
  return [METADATA_SERVER, { ...call, query: { "api-version": "2018-02-01", ...fields } }];
}

export function withManagedIdentity(access: ServiceConnection["access"], id: string | undefined): AzureLogin {
  access.operatorIdentity();
  return {
    identity: ["managed", id],
    token: (exchange, resource) => exchange(...managedIdentityRequest(resource, id), tokenReply),
  };
}
