import { randomUUID } from "node:crypto";
import {
  CreateSecretCommand,
  DeleteSecretCommand,
  DescribeSecretCommand,
  GetSecretValueCommand,
  ListSecretsCommand,
  PutSecretValueCommand,
  SecretsManagerClient,
  UpdateSecretVersionStageCommand,
  type CreateSecretRequest,
  type Filter,
} from "@aws-sdk/client-secrets-manager";
import { transiently } from "../../../../budget/current.ts";
import { problemOf } from "../../../../converge/errors.ts";
import { bytesOf, members, parseJson, type Json } from "../../../../formats/json.ts";
import { Problem } from "../../../../problem.ts";
import { openAccount, type Account } from "../../../../remote/aws/account.ts";
import type { Access, Connection } from "../../../../remote/connection.ts";
import type { Find } from "../../api/external-secret.ts";
import type { Values } from "../../values/keys.ts";
import { valueAtPath } from "../../values/property-path.ts";
import { asText, documentOf, parseDocument } from "../documents.ts";
import { afterAdding, afterPushes, afterRemoving, dottedPaths, hasProperty } from "../edits.ts";
import { hasTags, holderOf, pushOptions, tagsFor } from "../marks.ts";
import {
  Remarks,
  unlessDenied,
  type Absence,
  type Creation,
  type FormerPush,
  type Provider,
  type ReadOptions,
  type RemoteSnapshot,
} from "../provider.ts";
import type { AwsConfig } from "./schema.ts";
import { optionsSchema, SecretSettings, type Change } from "./secret-settings.ts";
import { fromTagList, tagDocument, toTagList } from "./tags.ts";

const NOT_FOUND = "ResourceNotFoundException";
const CURRENT = "AWSCURRENT";
const PENDING = "SEALWRIGHT_PENDING";
const MAX_FILTERS = 10;

interface Version {
  id: string | undefined;
  value: Buffer;
  binary: boolean;
}

const contentOf = (value: Buffer, binary: boolean) =>
  binary ? { SecretBinary: value } : { SecretString: asText(value) };

async function inTurn(changes: readonly Change[]): Promise<boolean> {
  for (const change of changes) await change();
  return true;
}

/** The path of a field whose own name is this property, or is the rest of it inside the objects that it starts with. */
function literalPathIn(json: Json | undefined, property: string): string | undefined {
  const escaped = (name: string) => name.replace(/[.\\]|^:/g, "\\$&");
  const fields = members(json);
  if (fields?.has(property)) return escaped(property);
  const [, head = "", tail] = /^([^.]+)\.(.+)$/s.exec(property) ?? [];
  const rest = fields && tail && literalPathIn(fields.get(head), tail);
  return rest && `${escaped(head)}.${rest}`;
}

export async function connectSecretsManager(config: AwsConfig, connection: Connection): Promise<Provider> {
  return new SecretsManager(config, await openAccount(config, connection), connection.access);
}

class SecretsManager implements Provider {
  readonly existsAsWhole = true;
  readonly remarks = new Remarks();
  readonly #client: SecretsManagerClient;
  readonly #seen = new Map<string, Version | undefined>();

  constructor(
    private readonly config: AwsConfig,
    private readonly account: Account,
    private readonly access: Access,
  ) {
    this.#client = account.client("SECRETSMANAGER", SecretsManagerClient);
  }

  readonly creation: Creation = {
    wholeValues: true,
    replaces: true,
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
    return found && documentOf(found.value);
  }

  /** The result is what AWS's filters give. They match prefixes, and pair no tag's key with its value. */
  async find({ path, tags = {} }: Find, wanted: (name: string, path: string) => Promise<boolean>): Promise<Values> {
    const all: Filter[] = [
      ...(path ? [{ Key: "name" as const, Values: [path] }] : []),
      ...Object.entries(tags).flatMap(([key, value]): Filter[] => [
        { Key: "tag-key", Values: [key] },
        ...(value ? [{ Key: "tag-value" as const, Values: [value] }] : []),
      ]),
    ];
    const Filters = all.slice(0, MAX_FILTERS);
    const found: Values = new Map();
    let NextToken: string | undefined;
    do {
      const command = new ListSecretsCommand({
        Filters: Filters.length > 0 ? Filters : undefined,
        MaxResults: 100,
        NextToken,
      });
      const page = await transiently(() => this.#call("ListSecrets", () => this.#client.send(command)));
      for (const { Name = "", Tags, DeletedDate } of page?.SecretList ?? []) {
        const isExact = Name.startsWith(path ?? "") && hasTags(fromTagList(Tags), tags);
        if (DeletedDate || (!isExact && all.length > MAX_FILTERS) || !(await wanted(Name, Name))) continue;
        const version = await this.#get(Name).catch((error: unknown) => {
          // A policy may let an identity list every secret, and read only some.
          if (Filters.length === 0) throw error;
          unlessDenied(error);
          this.remarks.omissions.add(`the identity may not read "${Name}".`);
        });
        if (!version) continue;
        found.set(Name, version.value);
        if (!isExact)
          this.remarks.corrections.add(
            `find now also gives "${Name}", as AWS's filters do. Add a name that excludes it.`,
          );
      }
      NextToken = page?.NextToken;
    } while (NextToken);
    return found;
  }

  async open(key: string, spec: unknown, lastSpec?: unknown): Promise<RemoteSnapshot> {
    const SecretId = this.locate(key);
    const description = await this.#describe(SecretId);
    const exists = description !== undefined && !description.DeletedDate;
    const current = exists ? await this.#get(SecretId) : undefined;
    const settings = new SecretSettings(this.account, this.#client, SecretId);
    // Faulty options hold up a push, and not a removal.
    const policy = await settings.policy(this.access, exists, spec, lastSpec).catch(problemOf);
    return {
      holder: exists ? holderOf(fromTagList(description.Tags)) : "nobody",
      has: (property) => hasProperty(dottedPaths, current?.value, property),
      read: () =>
        current &&
        documentOf(current.value, undefined, (value, path) => {
          const found = hasProperty(dottedPaths, value, path)
            ? valueAtPath(parseDocument(value).json, path)
            : undefined;
          return found && bytesOf(found);
        }),
      identity: () => Promise.resolve(description?.ARN ?? SecretId),
      put: (pushes, mark) => {
        const options = pushOptions(optionsSchema, spec);
        if (policy instanceof Problem) throw policy;
        const binary = options.secretPushFormat ? options.secretPushFormat === "binary" : (current?.binary ?? true);
        const next = afterPushes(dottedPaths, current?.value, pushes);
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
          const { description: Description, kmsKeyId: KmsKeyId, replicationLocations: regions } = options;
          const Tags = toTagList({ ...options.tags, ...tagsFor(mark) });
          const AddReplicaRegions = regions?.length ? regions.map((Region) => ({ Region, KmsKeyId })) : undefined;
          const request = { Name: SecretId, ...content, Tags, Description, KmsKeyId, AddReplicaRegions };
          return async () => (await this.#create(request)) && inTurn(policy);
        }
        const same = current?.value.equals(next) === true && current.binary === binary;
        const changes = [
          ...settings.tags(description, options, lastSpec),
          ...policy,
          ...settings.replicas(description, options.replicationLocations),
        ];
        if (same && changes.length === 0) return undefined;
        // A whole value takes nothing from the one that it replaces, so there is no update to lose.
        const basis = pushes.every(({ property }) => property) ? current?.id : undefined;
        return async () => (await inTurn(changes)) && (same || this.#update(SecretId, basis, next, binary));
      },
      remove: async (property) => {
        const rest = afterRemoving(dottedPaths, current?.value, property);
        if (rest) return this.#update(SecretId, current?.id, rest, current?.binary ?? true);
        // AWS deletes no secret that has replicas.
        if (description) await inTurn(settings.replicas(description, []));
        const { forceDeleteWithoutRecovery: force, recoveryWindowInDays: days } = this.config.secretsManager ?? {};
        const how = force ? { ForceDeleteWithoutRecovery: true } : { RecoveryWindowInDays: days || undefined };
        const send = () => this.#client.send(new DeleteSecretCommand({ SecretId, ...how }));
        await this.#call("DeleteSecret", send, NOT_FOUND);
        return true;
      },
    };
  }

  /** Release 0.1.0 took a property for one name, unless it led into objects that were there. */
  async formerPush(key: string, properties: readonly (string | undefined)[]): Promise<FormerPush | undefined> {
    const paths = properties.flatMap((property) => (property && /[.\\]|^:/.test(property) ? [property] : []));
    if (paths.length === 0) return undefined;
    const current = (await this.#describe(this.locate(key)))?.DeletedDate
      ? undefined
      : await this.#get(this.locate(key));
    const json = parseJson(current?.value ?? "");
    for (const property of paths) {
      const name = json && literalPathIn(json, property);
      if (!name || valueAtPath(json, property) !== undefined) continue;
      const correction = `the property "${property}" is now a path. For the former field, write it as '${name}'.`;
      return {
        correction,
        secret: documentOf(Buffer.from(json), undefined, (value) => documentOf(value).property(name)),
      };
    }
    return undefined;
  }

  /** Where the identity may not move version labels, the check and the write are two requests. */
  async #update(SecretId: string, from: string | undefined, value: Buffer, binary: boolean): Promise<boolean> {
    const swapped = from ? await this.#swap(SecretId, from, value, binary).catch(unlessDenied) : undefined;
    if (swapped !== undefined) return swapped;
    return (!from || (await this.#get(SecretId))?.id === from) && this.#swap(SecretId, undefined, value, binary);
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
