import { randomUUID } from "node:crypto";
import {
  CreateSecretCommand,
  DeleteSecretCommand,
  DescribeSecretCommand,
  GetSecretValueCommand,
  ListSecretsCommand,
  PutSecretValueCommand,
  SecretsManagerClient,
  TagResourceCommand,
  UpdateSecretVersionStageCommand,
  type CreateSecretRequest,
  type Filter,
} from "@aws-sdk/client-secrets-manager";
import { z } from "zod";
import { transiently } from "../../../../budget/current.ts";
import { Problem } from "../../../../problem.ts";
import { openAccount, type Account } from "../../../../remote/aws/account.ts";
import type { Connection } from "../../../../remote/connection.ts";
import type { Find } from "../../api/external-secret.ts";
import type { Values } from "../../values/keys.ts";
import {
  afterAdding,
  afterPushes,
  afterRemoving,
  asText,
  documentOf,
  hasProperty,
  hasTags,
  holderOf,
  pushOptions,
  tagsFor,
  userTags,
  verbatim,
} from "../documents.ts";
import type { Absence, Creation, Provider, ReadOptions, RemoteSnapshot } from "../provider.ts";
import type { AwsConfig } from "./schema.ts";
import { fromTagList, tagDocument, toTagList } from "./tags.ts";

const NOT_FOUND = "ResourceNotFoundException";
const CURRENT = "AWSCURRENT";
const PENDING = "SEALWRIGHT_PENDING";

const optionsSchema = z.strictObject({
  secretPushFormat: z.enum(["binary", "string"]).optional(),
  tags: userTags.optional(),
  description: z.string().optional(),
  kmsKeyId: z.string().optional(),
});

interface Version {
  id: string | undefined;
  value: Buffer;
  binary: boolean;
}

const contentOf = (value: Buffer, binary: boolean) =>
  binary ? { SecretBinary: value } : { SecretString: asText(value) };

export async function connectSecretsManager(config: AwsConfig, connection: Connection): Promise<Provider> {
  return new SecretsManager(config, await openAccount(config, connection));
}

class SecretsManager implements Provider {
  readonly existsAsWhole = true;
  readonly #client: SecretsManagerClient;
  readonly #seen = new Map<string, Version | undefined>();

  constructor(
    private readonly config: AwsConfig,
    private readonly account: Account,
  ) {
    this.#client = account.client("SECRETSMANAGER", SecretsManagerClient);
  }

  readonly creation: Creation = {
    wholeValues: true,
    origin: async () => ({ server: await this.account.place(), mount: "SecretsManager" }),
    add: async (key, values) => {
      const name = this.locate(key);
      const seen = this.#seen.get(name);
      const next = afterAdding(seen?.value, values);
      if (seen) return this.#swap(name, seen.id, next, seen.binary);
      if (await this.#create({ Name: name, ...contentOf(next, false) })) return true;
      if (await this.#get(name)) return false;
      throw new Problem(
        "Unsupported",
        "the secret exists with no value, and a first version has no check-and-set. Give it the value {}, or delete it.",
      );
    },
  };

  locate(key: string): string {
    return (this.config.prefix ?? "") + key;
  }

  countsAsDeleted({ onlyProperty, metadata }: Absence): boolean {
    return !onlyProperty && !metadata;
  }

  validate(): Promise<boolean> {
    return this.account.validate();
  }

  async read(key: string, { version, metadata }: ReadOptions) {
    const name = this.locate(key);
    if (metadata) {
      const description = await this.#describe(name);
      return description && tagDocument(description.Tags);
    }
    const found = await this.#get(name, version);
    if (!version) this.#seen.set(name, found);
    return found && documentOf(found.value, verbatim);
  }

  async find({ path, tags }: Find, wanted: (name: string, path: string) => Promise<boolean>): Promise<Values> {
    const Filters: Filter[] = Object.keys(tags ?? {}).map((key) => ({ Key: "tag-key", Values: [key] }));
    if (path) Filters.push({ Key: "name", Values: [path] });
    const found: Values = new Map();
    let NextToken: string | undefined;
    do {
      const command = new ListSecretsCommand({
        Filters: Filters.length > 0 ? Filters : undefined,
        MaxResults: 100,
        NextToken,
      });
      const page = await transiently(() => this.#call("ListSecrets", () => this.#client.send(command)));
      // AWS's filters match prefixes and pair no key with its value, so they only narrow the list.
      for (const { Name = "", Tags, DeletedDate } of page?.SecretList ?? []) {
        if (DeletedDate || !Name.startsWith(path ?? "") || !hasTags(fromTagList(Tags), tags)) continue;
        if (!(await wanted(Name, Name))) continue;
        const version = await this.#get(Name);
        if (version) found.set(Name, version.value);
      }
      NextToken = page?.NextToken;
    } while (NextToken);
    return found;
  }

  async open(key: string, spec: unknown): Promise<RemoteSnapshot> {
    const options = pushOptions(optionsSchema, spec);
    const SecretId = this.locate(key);
    const description = await this.#describe(SecretId);
    const current = description && !description.DeletedDate ? await this.#get(SecretId) : undefined;
    const tags = fromTagList(description?.Tags);
    const binary = options.secretPushFormat ? options.secretPushFormat === "binary" : (current?.binary ?? true);
    return {
      holder: description && !description.DeletedDate ? holderOf(tags) : "nobody",
      has: (property) => hasProperty(current?.value, property),
      read: () => current && documentOf(current.value),
      identity: () => Promise.resolve(description?.ARN ?? SecretId),
      put: (pushes, mark) => {
        const next = afterPushes(current?.value, pushes);
        if (next.length === 0)
          throw new Problem("InvalidValue", "the value is empty, which Secrets Manager cannot hold.");
        if (description?.DeletedDate) {
          throw new Problem(
            "PendingDeletion",
            "the secret is scheduled for deletion. Restore it, or delete it without recovery.",
          );
        }
        const content = contentOf(next, binary);
        if (!description) {
          const Tags = toTagList({ ...options.tags, ...tagsFor(mark) });
          return () =>
            this.#create({
              Name: SecretId,
              ...content,
              Tags,
              Description: options.description,
              KmsKeyId: options.kmsKeyId,
            });
        }
        const same = current?.value.equals(next) === true && current.binary === binary;
        const tagged = hasTags(tags, options.tags);
        if (same && tagged) return undefined;
        return async () => {
          const command = new TagResourceCommand({ SecretId, Tags: toTagList(options.tags) });
          if (!tagged) await this.#call("TagResource", () => this.#client.send(command));
          // A whole value takes nothing from the one that it replaces, so there is no update to lose.
          const basis = pushes.every(({ property }) => property) ? current?.id : undefined;
          return same || this.#swap(SecretId, basis, next, binary);
        };
      },
      remove: async (property) => {
        const rest = afterRemoving(current?.value, property);
        if (rest) return this.#swap(SecretId, current?.id, rest, binary);
        const { forceDeleteWithoutRecovery: force, recoveryWindowInDays: days } = this.config.secretsManager ?? {};
        const how = force ? { ForceDeleteWithoutRecovery: true } : { RecoveryWindowInDays: days || undefined };
        await this.#call(
          "DeleteSecret",
          () => this.#client.send(new DeleteSecretCommand({ SecretId, ...how })),
          NOT_FOUND,
        );
        return true;
      },
    };
  }

  #call<Result>(action: string, request: () => Promise<Result>, ...expected: string[]) {
    return this.account.call(`secretsmanager:${action}`, request, ...expected);
  }

  #describe(SecretId: string) {
    return this.#call("DescribeSecret", () => this.#client.send(new DescribeSecretCommand({ SecretId })), NOT_FOUND);
  }

  async #get(SecretId: string, version = ""): Promise<Version | undefined> {
    const which = version.startsWith("uuid/") ? { VersionId: version.slice(5) } : { VersionStage: version || CURRENT };
    const command = new GetSecretValueCommand({ SecretId, ...which });
    const found = await this.#call("GetSecretValue", () => this.#client.send(command), NOT_FOUND);
    if (!found) return undefined;
    const { VersionId: id, SecretString: text, SecretBinary: bytes } = found;
    return { id, value: text === undefined ? Buffer.from(bytes ?? []) : Buffer.from(text), binary: text === undefined };
  }

  async #create(request: CreateSecretRequest): Promise<boolean> {
    const send = () => this.#client.send(new CreateSecretCommand(request));
    return (await this.#call("CreateSecret", send, "ResourceExistsException")) !== undefined;
  }

  /** Check-and-set: the new version is stored aside, and AWS moves the current label only from the version named. */
  async #swap(SecretId: string, from: string | undefined, value: Buffer, binary: boolean): Promise<boolean> {
    const move = async (VersionStage: string, MoveToVersionId?: string) => {
      const command = new UpdateSecretVersionStageCommand({
        SecretId,
        VersionStage,
        RemoveFromVersionId: from,
        MoveToVersionId,
      });
      const send = () => this.#client.send(command);
      return (await this.#call("UpdateSecretVersionStage", send, "InvalidParameterException")) !== undefined;
    };
    // Clearing our own label proves the permission first. Without that, each retry would use up one of the versions.
    if (from) await move(PENDING);
    const id = randomUUID();
    const VersionStages = [from ? PENDING : CURRENT];
    const command = new PutSecretValueCommand({
      SecretId,
      ClientRequestToken: id,
      VersionStages,
      ...contentOf(value, binary),
    });
    await this.#call("PutSecretValue", () => this.#client.send(command));
    return !from || move(CURRENT, id);
  }
}
