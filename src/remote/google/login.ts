// The ways in which a store or a generator logs in to Google.
import * as z from "zod";
import type { Access, Connection } from "../connection.ts";
import { Service, type Exchange } from "../service.ts";
import {
  defaultFile,
  grantOf,
  keyFile,
  METADATA_HEADERS,
  metadataServer,
  parseFile,
  serviceAccountKey,
  TOKEN_PATH,
  type KeyFile,
} from "./credentials.ts";
import { externalAccount, federate, federationLogin, tradeIn } from "./federation.ts";
import { clusterFact } from "./metadata.ts";
import type { GoogleAuth } from "./schema.ts";
import {
  accessToken,
  ACCOUNT_ANNOTATION,
  endpointOf,
  impersonate,
  SCOPE,
  TOKEN_REQUEST_SECONDS,
  tokenExchange,
  type GoogleLogin,
} from "./tokens.ts";

export async function readKey(
  { secretAccessKeySecretRef: ref = {} }: NonNullable<GoogleAuth["secretRef"]>,
  access: Access,
) {
  const complaint = `the key "${ref.key ?? ""}" of Secret "${ref.name ?? ""}" is not a Google service account's JSON key.`;
  return parseFile(serviceAccountKey, await access.secret(ref), complaint);
}

const logInWithKey = (exchange: Exchange, file: KeyFile) =>
  accessToken(exchange, file.token_uri, {
    name: "GetToken",
    form: grantOf(file, SCOPE),
    cure: "Check that the key and its account are neither deleted nor disabled",
  });

export async function gkeLogin(spec: NonNullable<GoogleAuth["workloadIdentity"]>, { access, environment }: Connection) {
  const { serviceAccountRef: ref, clusterProjectID, clusterLocation, clusterName } = spec;
  const account = access.serviceAccount(ref);
  const email = (await account.annotations())[ACCOUNT_ANNOTATION];
  const project = clusterProjectID || (await clusterFact("project", "clusterProjectID", environment));
  const location = clusterLocation || (await clusterFact("location", "clusterLocation", environment));
  const name = clusterName || (await clusterFact("name", "clusterName", environment));
  const pool = `${project}.svc.id.goog`;
  const cluster = `https://container.googleapis.com/v1/projects/${project}/locations/${location}/clusters/${name}`;
  const url = endpointOf("securetoken");
  const audiences = [pool, ...(ref.audiences ?? [])];
  async function logIn(exchange: Exchange) {
    const subjectToken = await account.token(audiences, TOKEN_REQUEST_SECONDS);
    const token = await accessToken(exchange, url, {
      name: "GenerateIDBindToken",
      path: "/v1/identitybindingtoken",
      json: tokenExchange(`identitynamespace:${pool}:${cluster}`, subjectToken),
      cure: "Check clusterProjectID, clusterLocation and clusterName, and that the cluster has workload identity",
    });
    return impersonate(exchange, token, email);
  }
  return { url, email, identity: ["gke", account.id, audiences, cluster, email], logIn };
}

function operatorLogin({ access, environment }: Connection): GoogleLogin {
  access.operatorIdentity();
  async function logIn(exchange: Exchange) {
    const bytes = await defaultFile();
    if (!bytes) {
      const cure = "Bind the operator's ServiceAccount to a Google identity, or set auth";
      const call = { name: "GetMetadataToken", path: TOKEN_PATH, headers: METADATA_HEADERS, asOperator: true, cure };
      return accessToken(exchange, metadataServer(), call);
    }
    const complaint =
      "the operator's Google credentials are no service_account, authorized_user or external_account file.";
    const file = parseFile(z.union([keyFile, externalAccount]), bytes, complaint);
    if (file.type !== "external_account") return logInWithKey(exchange, file);
    return federate(exchange, tradeIn(file, true, environment));
  }
  return { url: endpointOf("oauth2"), identity: "operator", logIn };
}

/** Reads the credentials of the first method that is set. */
export async function googleLogin(auth: GoogleAuth | undefined, connection: Connection): Promise<GoogleLogin> {
  if (auth?.secretRef) {
    const key = await readKey(auth.secretRef, connection.access);
    return { url: key.token_uri, identity: key, logIn: (exchange) => logInWithKey(exchange, key) };
  }
  if (auth?.workloadIdentity) return gkeLogin(auth.workloadIdentity, connection);
  if (auth?.workloadIdentityFederation) return federationLogin(auth.workloadIdentityFederation, connection);
  return operatorLogin(connection);
}

/** An access token that no store holds, for a generator to hand out. */
export async function newGoogleToken(provider: string, auth: GoogleAuth, connection: Connection) {
  const login = await googleLogin(auth, connection);
  return new Service({ provider, title: "Google", ...login }, connection).newToken();
}
