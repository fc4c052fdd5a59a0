// Workload identity federation: another issuer's token is traded for one of Google's.
import { readFile } from "node:fs/promises";
import * as z from "zod";
import { dig, parseJson, textOf } from "../../formats/json.ts";
import { Problem } from "../../problem.ts";
import type { Connection, Environment } from "../connection.ts";
import { credential } from "../credentials.ts";
import { strings } from "../references.ts";
import type { Exchange } from "../service.ts";
import { parseFile } from "./credentials.ts";
import { askForText } from "./metadata.ts";
import type { GoogleAuth } from "./schema.ts";
import {
  accessToken,
  ACCOUNT_ANNOTATION,
  endpointOf,
  impersonate,
  TOKEN_REQUEST_SECONDS,
  tokenExchange,
  type GoogleLogin,
} from "./tokens.ts";

type Federation = NonNullable<GoogleAuth["workloadIdentityFederation"]>;

const AWS_TOKEN = "urn:ietf:params:aws:token-type:aws4_request";
const TOKEN_URL = /^https:\/\/(sts\.(?:[a-z0-9-]+\.rep\.)?googleapis\.com)\/v1\/token$/;
const IMPERSONATION_URL =
  /^https:\/\/iamcredentials\.googleapis\.com\/v1\/projects\/[^/]+\/serviceAccounts\/([^/]+):generateAccessToken$/;

export const externalAccount = z.object({
  type: z.literal("external_account"),
  audience: z.string().default(""),
  subject_token_type: z.string().optional(),
  token_url: z.string().optional(),
  service_account_impersonation_url: z.string().optional(),
  service_account_impersonation: z.object({ token_lifetime_seconds: z.int().optional() }).optional(),
  credential_source: z.object({
    file: z.string().optional(),
    url: z.string().optional(),
    headers: strings.optional(),
    environment_id: z.string().optional(),
    format: z.object({ type: z.string(), subject_token_field_name: z.string().default("") }).optional(),
  }),
});
type ExternalAccount = z.infer<typeof externalAccount>;

interface Trade {
  audience: string;
  subjectToken: () => Promise<string>;
  type?: string | undefined;
  host?: string | undefined;
  /** The service account to impersonate, and for how long. */
  email?: string | undefined;
  seconds?: number | undefined;
}

const invalid = (message: string) => new Problem("InvalidSpec", message);

export async function federate(exchange: Exchange, { audience, subjectToken, type, host, email, seconds }: Trade) {
  const token = await accessToken(exchange, endpointOf("sts", host), {
    name: "ExchangeToken",
    path: "/v1/token",
    form: tokenExchange(audience, await subjectToken(), type),
    cure: "Check audience, and the issuer, audiences and condition of the pool's provider",
  });
  return impersonate(exchange, token, email, seconds);
}

/** @param trusted whether the source's URL is an administrator's choice. */
async function subjectTokenOf(file: ExternalAccount, trusted: boolean, environment: Environment): Promise<string> {
  const { environment_id: cloud, file: path, url = "", headers, format } = file.credential_source;
  if (cloud) {
    const { awsSubjectToken, operatorsAwsKeys } = await import("./aws.ts");
    return awsSubjectToken(...(await operatorsAwsKeys(environment)), file.audience);
  }
  const text = path
    ? await readFile(path, "utf8").catch(() => "")
    : await askForText(url, { headers, trusted }, environment);
  const token = format?.type === "json" ? textOf(dig(parseJson(text), format.subject_token_field_name)) : text.trim();
  if (token) return token;
  throw new Problem("LoginFailed", "credential_source gave no token. Check its file or url, and its format.");
}

/** The file chooses neither where its subject token goes, nor where Google's does. */
export function tradeIn(file: ExternalAccount, trusted: boolean, environment: Environment): Trade {
  const { audience, token_url: tokenUrl, service_account_impersonation_url: impersonation } = file;
  const { environment_id: cloud, file: path, url } = file.credential_source;
  if (cloud ? !/^aws1$/i.test(cloud) : !path && !url)
    throw invalid('credential_source needs a file, a url or the environment_id "aws1". No executable is run.');
  const host = TOKEN_URL.exec(tokenUrl ?? "")?.[1];
  if (tokenUrl && !host) throw invalid("token_url must be Google's, such as https://sts.googleapis.com/v1/token.");
  const email = IMPERSONATION_URL.exec(impersonation ?? "")?.[1];
  if (impersonation && !email)
    throw invalid("service_account_impersonation_url must name an account at iamcredentials.googleapis.com.");
  return {
    audience,
    host,
    email,
    type: cloud ? AWS_TOKEN : file.subject_token_type,
    seconds: file.service_account_impersonation?.token_lifetime_seconds,
    subjectToken: () => subjectTokenOf(file, trusted, environment),
  };
}

async function sourceOf(spec: Federation, { access, environment }: Connection): Promise<[identity: unknown, Trade]> {
  const { audience = "", serviceAccountRef, awsSecurityCredentials: aws, credConfig } = spec;
  if (serviceAccountRef) {
    const account = access.serviceAccount(serviceAccountRef);
    const { audiences = [] } = serviceAccountRef;
    const subjectToken = () => account.token(audiences, TOKEN_REQUEST_SECONDS);
    const email = spec.gcpServiceAccountEmail || (await account.annotations())[ACCOUNT_ANNOTATION];
    return [[account.id, audiences], { audience, subjectToken, email }];
  }
  if (aws) {
    const text = (key: string) => credential(access, aws.awsCredentialsSecretRef, key);
    const keys = {
      accessKeyId: await text("aws_access_key_id"),
      secretAccessKey: await text("aws_secret_access_key"),
      // The Secret has just been read, so only this optional key can be at fault.
      sessionToken: await text("aws_session_token").catch(() => undefined),
    };
    const subjectToken = async () => (await import("./aws.ts")).awsSubjectToken(keys, aws.region, audience);
    return [[keys, aws.region], { audience, subjectToken, type: AWS_TOKEN }];
  }
  access.operatorIdentity();
  const bytes = await access.configMap(credConfig ?? {});
  const file = parseFile(
    externalAccount,
    bytes,
    "credConfig is not an external_account file with a credential_source.",
  );
  const { file: path, url, environment_id: cloud } = file.credential_source;
  if (path) {
    const cure = "Use serviceAccountRef, or name the configuration in the operator's GOOGLE_APPLICATION_CREDENTIALS";
    throw new Problem("Forbidden", `a store may not read a file of the operator's, as credConfig asks to. ${cure}.`);
  }
  if (url && !cloud && url !== spec.externalTokenEndpoint)
    throw invalid("credConfig's credential_source.url must be equal to externalTokenEndpoint.");
  return [file, tradeIn({ ...file, audience: audience || file.audience }, access.trusted, environment)];
}

export async function federationLogin(spec: Federation, connection: Connection): Promise<GoogleLogin> {
  if ([spec.serviceAccountRef, spec.awsSecurityCredentials, spec.credConfig].filter(Boolean).length !== 1) {
    const sources = "serviceAccountRef, awsSecurityCredentials and credConfig";
    throw invalid(`workloadIdentityFederation needs exactly one of ${sources}.`);
  }
  const [source, trade] = await sourceOf(spec, connection);
  if (!trade.audience)
    throw invalid("workloadIdentityFederation needs audience, the full name of the pool's provider.");
  const email = spec.gcpServiceAccountEmail || trade.email;
  return {
    url: endpointOf("sts", trade.host),
    identity: ["federation", source, trade.audience, email],
    logIn: (exchange) => federate(exchange, { ...trade, email }),
  };
}
