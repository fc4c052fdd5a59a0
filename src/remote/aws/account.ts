import { randomUUID } from "node:crypto";
import {
  AssumeRoleCommand,
  AssumeRoleWithWebIdentityCommand,
  GetCallerIdentityCommand,
  STSClient,
  type AssumeRoleCommandInput,
  type Credentials,
  type Tag,
} from "@aws-sdk/client-sts";
import { defaultProvider } from "@aws-sdk/credential-provider-node";
import { currentBudget, pace } from "../../budget/current.ts";
import { cached } from "../../kube/cached.ts";
import { Problem } from "../../problem.ts";
import { WriteRefused, type Access, type Closable, type Connection, type Environment } from "../connection.ts";
import type { SecretKeyRef } from "../references.ts";
import { retryPlan } from "../retry.ts";
import { awsProblem } from "./errors.ts";
import { AwsHandler } from "./handler.ts";
import { checkRegion, usesDefaultChain, type AwsIdentity } from "./identity.ts";
import { checkReply } from "./replies.ts";
import "./version-notice.ts";

const SESSION_NAME = "external-secrets-provider-aws";
const RENEW_BEFORE_MS = 5 * 60_000;
/** Keys that state no expiry may come from a file that is rotated. */
const REREAD_MS = 60_000;

const READS = /^(\w+:(Get|BatchGet|List|Describe|Decrypt)|credentials)/;

/** About how many bytes a reply holds. The SDK does not say. */
function sizeOf(value: unknown): number {
  if (typeof value === "string" || value instanceof Uint8Array) return value.length;
  if (typeof value !== "object" || value === null) return 8;
  return Object.values(value).reduce((total: number, each) => total + sizeOf(each), 0);
}

export interface Keys {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
  expiration?: Date;
}
type Source = () => Promise<Keys>;

/** One identity in one region: its credentials, and a client for each service that it has used. */
export class Account implements Closable {
  /** Tells this identity from every other, without holding its keys. */
  readonly instance = randomUUID();
  readonly #clients = new Map<string, { destroy(): void }>();
  readonly #credentials: Source = () => this.#current();
  #current: Source;
  #keyId: string | undefined;
  #id: string | undefined;

  constructor(
    readonly region: string,
    readonly environment: Pick<Environment, "timeoutMs" | "measure" | "readOnly">,
    private readonly retries: number,
    private readonly makeSource: (account: Account) => Source,
  ) {
    this.#current = this.#freshSource();
  }

  #freshSource(): Source {
    const source = this.makeSource(this);
    const resolve = async () => {
      const keys = await source();
      // A rotated file may hold the keys of another account.
      if (!keys.expiration && this.#keyId && keys.accessKeyId !== this.#keyId) this.#id = undefined;
      this.#keyId = keys.accessKeyId;
      return keys;
    };
    return cached(resolve, ({ expiration }) =>
      expiration ? Number(expiration) - RENEW_BEFORE_MS : Date.now() + REREAD_MS,
    );
  }

  /** Explains a failed request. If AWS refused the keys, the next request resolves them afresh. */
  noteFailure(action: string, error: unknown): Problem {
    const problem = awsProblem(action, error);
    if (problem.reason === "LoginFailed") this.#current = this.#freshSource();
    return problem;
  }

  /** @param service as in `AWS_<service>_ENDPOINT`. Without that variable, the SDK reads `AWS_ENDPOINT_URL_<service>`. */
  settings(service: string, credentials: Source | undefined = this.#credentials) {
    const { timeoutMs } = this.environment;
    return {
      region: this.region,
      // The SDK writes to the object that it is given. Without `memoized`, it would keep keys with no expiry for good.
      credentials: Object.assign(async () => ({ ...(await credentials()) }), { memoized: true }),
      endpoint: process.env[`AWS_${service}_ENDPOINT`],
      maxAttempts: this.retries + 1,
      // Slows every request of this identity down while AWS throttles it.
      retryMode: "adaptive",
      requestHandler: new AwsHandler(timeoutMs),
    };
  }

  client<Client extends { destroy(): void }>(
    service: string,
    Kind: new (settings: ReturnType<Account["settings"]>) => Client,
  ): Client {
    const client = (this.#clients.get(service) as Client | undefined) ?? new Kind(this.settings(service));
    this.#clients.set(service, client);
    return client;
  }

  /**
   * Makes one request. Resolves to nothing for the errors named in `expected`.
   * @param action as an IAM policy names it.
   */
  async call<Result>(
    action: string,
    request: () => Promise<Result>,
    ...expected: string[]
  ): Promise<Result | undefined> {
    if (this.environment.readOnly && !READS.test(action) && !action.startsWith("sts:")) {
      throw new WriteRefused(`AWS ${action} was not sent, since this run only reads.`);
    }
    await pace();
    if (!READS.test(action)) currentBudget()?.noteWrite();
    const result = await this.environment.measure("aws", action, () =>
      request()
        .then((reply) => checkReply(action, reply))
        .catch((error: unknown) => {
          if (error instanceof Error && expected.includes(error.name)) return undefined;
          throw this.noteFailure(action, error);
        }),
    );
    currentBudget()?.count(sizeOf(result));
    return result;
  }

  /** The present keys, for a request that someone else sends. */
  keys(): Promise<Keys> {
    return this.#credentials().catch((error: unknown) => Promise.reject(this.noteFailure("credentials", error)));
  }

  async validate(): Promise<boolean> {
    await this.call("credentials", this.#credentials);
    return true;
  }

  /** The account and region, which is where a secret lives. */
  async place(): Promise<string> {
    const ask = () => this.client("STS", STSClient).send(new GetCallerIdentityCommand());
    this.#id ??= (await this.call("sts:GetCallerIdentity", ask))?.Account;
    return `AWS account ${this.#id ?? ""} in ${this.region}`;
  }

  close(): void {
    for (const client of this.#clients.values()) client.destroy();
  }
}

/** The process's own AWS credentials. Metadata and container endpoints have clients of their own, which take no proxy. */
export function defaultChain({ region, environment }: Account): Source {
  const requestHandler = new AwsHandler(environment.timeoutMs);
  const clientConfig = { region, endpoint: process.env.AWS_STS_ENDPOINT, requestHandler };
  let kept: Source | undefined;
  return async () => {
    // A provider renews keys that expire, but never looks again at those that do not. `ignoreCache` is for its files.
    const provider = kept ?? defaultProvider({ ignoreCache: true, clientConfig });
    const keys = await provider();
    kept = keys.expiration && provider;
    return keys;
  };
}

async function exchange(
  account: Account,
  action: string,
  source: Source,
  request: (sts: STSClient) => Promise<{ Credentials?: Credentials | undefined }>,
): Promise<Keys> {
  const sts = new STSClient(account.settings("STS", source));
  const keys = (await account.call(action, () => request(sts)).finally(() => sts.destroy()))?.Credentials;
  if (!keys?.AccessKeyId || !keys.SecretAccessKey) throw new Problem("InvalidReply", `${action} gave no credentials.`);
  const { AccessKeyId, SecretAccessKey, SessionToken, Expiration } = keys;
  return {
    accessKeyId: AccessKeyId,
    secretAccessKey: SecretAccessKey,
    sessionToken: SessionToken,
    expiration: Expiration,
  };
}

/** The keys of a role, which is assumed with the keys of `source`. */
export const assumeRole =
  (account: Account, source: Source, role: AssumeRoleCommandInput): Source =>
  () =>
    exchange(account, "sts:AssumeRole", source, (sts) => sts.send(new AssumeRoleCommand(role)));

/** The credentials that come before any role, and what tells them from others. */
async function baseOf(config: AwsIdentity, access: Access): Promise<[unknown, (account: Account) => Source]> {
  if (usesDefaultChain(config)) {
    access.operatorIdentity();
    return ["operator", defaultChain];
  }
  const ref = config.auth?.jwt?.serviceAccountRef;
  if (ref) {
    const serviceAccount = access.serviceAccount(ref);
    const annotations = await serviceAccount.annotations();
    const RoleArn = annotations["eks.amazonaws.com/role-arn"];
    if (!RoleArn) {
      throw new Problem(
        "InvalidSpec",
        `ServiceAccount ${serviceAccount.id} needs the annotation eks.amazonaws.com/role-arn.`,
      );
    }
    const audiences = [annotations["eks.amazonaws.com/audience"] ?? "sts.amazonaws.com", ...(ref.audiences ?? [])];
    // The request is not signed. Empty keys keep the SDK from looking for the operator's.
    const unsigned = () => Promise.resolve({ accessKeyId: "", secretAccessKey: "" });
    const assume = async (sts: STSClient) => {
      const WebIdentityToken = await serviceAccount.token(audiences, 600);
      return sts.send(
        new AssumeRoleWithWebIdentityCommand({
          RoleArn,
          RoleSessionName: config.sessionName ?? SESSION_NAME,
          WebIdentityToken,
        }),
      );
    };
    return [
      [serviceAccount.id, RoleArn, audiences],
      (account) => () => exchange(account, "sts:AssumeRoleWithWebIdentity", unsigned, assume),
    ];
  }
  const refs = config.auth?.secretRef ?? {};
  const text = async (key: SecretKeyRef = {}) => (await access.secret(key)).toString().trim();
  const keys = {
    accessKeyId: await text(refs.accessKeyIDSecretRef),
    secretAccessKey: await text(refs.secretAccessKeySecretRef),
    sessionToken: refs.sessionTokenSecretRef && (await text(refs.sessionTokenSecretRef)),
  };
  return [keys, () => () => Promise.resolve(keys)];
}

function sessionTags(config: AwsIdentity, access: Access): Tag[] | undefined {
  const { sessionTagsPolicy: policy = "None" } = config;
  if (policy === "None") return config.sessionTags?.map(({ key, value }) => ({ Key: key, Value: value }));
  // Only now: asking for the namespace makes the identity that namespace's own, which shares no read with another.
  const { namespace, owner } = access;
  const custom = policy === "Custom" ? config.customSessionTags : {};
  const tags = { ...custom, esoNamespace: namespace, esoStoreName: owner.name, esoStoreKind: owner.kind };
  return Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));
}

export async function openAccount(config: AwsIdentity, { access, environment, retry }: Connection): Promise<Account> {
  const region = config.region || process.env.AWS_REGION || process.env.AWS_DEFAULT_REGION;
  if (!region) throw new Problem("InvalidSpec", "region is empty, and the operator has no AWS_REGION. Set either.");
  checkRegion(region, config.region ? "region" : "the operator's AWS_REGION");
  const [identity, base] = await baseOf(config, access);
  const last = {
    ExternalId: config.externalID,
    Tags: sessionTags(config, access),
    TransitiveTagKeys: config.transitiveTagKeys,
  };
  const roles = [
    ...(config.additionalRoles ?? []).map((RoleArn) => ({ RoleArn })),
    ...(config.role ? [{ RoleArn: config.role, ...last }] : []),
  ];
  const chain = (account: Account) =>
    roles.reduce<Source>(
      (source, role) => assumeRole(account, source, { ...role, RoleSessionName: config.sessionName ?? SESSION_NAME }),
      base(account),
    );
  const { retries } = retryPlan(retry, 3);
  const make = () => new Account(region, environment, retries, chain);
  return environment.share(["aws", region, identity, roles, retries, config.sessionName], make);
}
