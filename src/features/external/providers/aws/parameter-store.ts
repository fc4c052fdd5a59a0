import {
  AddTagsToResourceCommand,
  DeleteParameterCommand,
  DescribeParametersCommand,
  GetParameterCommand,
  GetParametersByPathCommand,
  ListTagsForResourceCommand,
  ParameterVersionNotFound,
  PutParameterCommand,
  RemoveTagsFromResourceCommand,
  SSMClient,
  type PutParameterRequest,
} from "@aws-sdk/client-ssm";
import * as z from "zod";
import { hold, transiently } from "../../../../budget/current.ts";
import { mapValues, parseJson, stringsOf } from "../../../../formats/json.ts";
import { Problem } from "../../../../problem.ts";
import { openAccount, type Account } from "../../../../remote/aws/account.ts";
import type { Connection } from "../../../../remote/connection.ts";
import type { Find } from "../../api/external-secret.ts";
import type { Values } from "../../values/keys.ts";
import { selectProperty } from "../../values/property.ts";
import { asText, documentOf, payloadOf } from "../documents.ts";
import { afterAdding, lastValue } from "../edits.ts";
import { hasTags, holderOf, mayPushFrom, pushOptions, tagsFor, userTags } from "../marks.ts";
import {
  unlessDenied,
  type Absence,
  type Creation,
  type FormerPush,
  type Provider,
  type ReadOptions,
  type RemoteSnapshot,
} from "../provider.ts";
import type { AwsConfig } from "./schema.ts";
import { fromTagList, tagChanges, tagDocument, toTagList } from "./tags.ts";

type Wanted = (name: string, path: string) => Promise<boolean>;

const optionsSchema = z.strictObject({
  secretType: z.enum(["String", "StringList", "SecureString"]).optional(),
  kmsKeyID: z.string().optional(),
  tier: z
    .object({
      type: z.enum(["Standard", "Advanced", "Intelligent-Tiering"]).optional(),
      policies: z.unknown().optional(),
    })
    .optional(),
  encodeAsDecoded: z.boolean().optional(),
  tags: userTags.optional(),
  description: z.string().optional(),
});

const inBase64 = (value: Buffer | Values) =>
  Buffer.isBuffer(value) ? value : Buffer.from(stringsOf(mapValues(value, (bytes) => bytes.toString("base64"))));

function requestFor(
  value: Buffer,
  { secretType = "String", kmsKeyID, description, tier }: z.infer<typeof optionsSchema>,
) {
  if (value.length === 0) throw new Problem("InvalidValue", "the value is empty, which Parameter Store cannot hold.");
  const Policies = tier?.policies === undefined ? undefined : JSON.stringify(tier.policies);
  const KeyId = secretType === "SecureString" ? kmsKeyID : undefined;
  return { Value: asText(value), Type: secretType, KeyId, Description: description, Tier: tier?.type, Policies };
}

export async function connectParameterStore(config: AwsConfig, connection: Connection): Promise<Provider> {
  return new ParameterStore(config.prefix ?? "", await openAccount(config, connection));
}

class ParameterStore implements Provider {
  readonly existsAsWhole = true;
  readonly ignoresProperty = true;
  readonly #ssm: SSMClient;
  readonly #existing = new Set<string>();
  /** `name:version`, where the parameter exists and that version does not. AWS keeps only the last 100. */
  readonly #droppedVersions = new Set<string>();

  constructor(
    private readonly prefix: string,
    private readonly account: Account,
  ) {
    this.#ssm = account.client("SSM", SSMClient);
  }

  readonly creation: Creation = {
    wholeValues: true,
    origin: async () => ({ server: await this.account.place(), mount: "ParameterStore" }),
    add: (key, values) => {
      const Name = this.locate(key);
      if (this.#existing.has(Name)) {
        const cause = "Parameter Store has no check-and-set, so a property cannot safely be added to a parameter";
        throw new Problem("Unsupported", `${cause}. Add it yourself, or give the value a parameter of its own.`);
      }
      return this.#put({ Name, Value: afterAdding(undefined, values).toString(), Type: "SecureString" });
    },
  };

  locate(key: string): string {
    return this.prefix + key;
  }

  countsAsDeleted({ key, version = "", onlyProperty, metadata }: Absence): boolean {
    return !onlyProperty && !metadata && !this.#droppedVersions.has(`${this.locate(key)}:${version}`);
  }

  validate(): Promise<boolean> {
    return this.account.validate();
  }

  async read(key: string, { version, metadata }: ReadOptions) {
    const name = this.locate(key);
    const parameter = await this.#get(version ? `${name}:${version}` : name);
    if (!parameter) return undefined;
    this.#existing.add(name);
    return metadata ? tagDocument(await this.#tags(name)) : documentOf(Buffer.from(parameter.Value ?? ""));
  }

  /** There are two ways to search, which need different rights. The cheaper one is tried first. */
  async find(query: Find, wanted: Wanted): Promise<Values> {
    const [byPath, described] = [() => this.#findByPath(query, wanted), () => this.#findDescribed(query, wanted)];
    const [first, second] = query.tags && !query.name ? [described, byPath] : [byPath, described];
    return first().catch(async (error: unknown) => {
      unlessDenied(error);
      return (await second().catch(unlessDenied)) ?? Promise.reject(error as Error);
    });
  }

  async #findDescribed({ path, name, tags }: Find, wanted: Wanted): Promise<Values> {
    const ParameterFilters = [
      ...Object.entries(name ? {} : (tags ?? {})).map(([key, value]) => ({
        Key: `tag:${key}`,
        Option: "Equals",
        Values: [value],
      })),
      ...(path ? [{ Key: "Path", Option: "Recursive", Values: [path] }] : []),
    ];
    const found: Values = new Map();
    let NextToken: string | undefined;
    do {
      const command = new DescribeParametersCommand({ ParameterFilters, MaxResults: 50, NextToken });
      const page = await transiently(() => this.account.call("ssm:DescribeParameters", () => this.#ssm.send(command)));
      for (const { Name = "" } of page?.Parameters ?? []) {
        const parameter = (await wanted(Name, Name)) ? await this.#get(Name) : undefined;
        if (parameter) found.set(Name, Buffer.from(parameter.Value ?? ""));
      }
      NextToken = page?.NextToken;
    } while (NextToken);
    return found;
  }

  async #findByPath({ path, name, tags }: Find, wanted: Wanted): Promise<Values> {
    const found: Values = new Map();
    const query = { Path: path || "/", Recursive: true, WithDecryption: true };
    let NextToken: string | undefined;
    do {
      const command = new GetParametersByPathCommand({ ...query, NextToken });
      const page = await transiently(() => this.account.call("ssm:GetParametersByPath", () => this.#ssm.send(command)));
      for (const { Name = "", Value = "" } of page?.Parameters ?? []) {
        if (!(await wanted(Name, Name))) continue;
        hold(Value.length);
        if (name || !tags || hasTags(fromTagList(await this.#tags(Name)), tags)) found.set(Name, Buffer.from(Value));
      }
      NextToken = page?.NextToken;
    } while (NextToken);
    return found;
  }

  async open(key: string, spec: unknown, lastSpec?: unknown): Promise<RemoteSnapshot> {
    const Name = this.locate(key);
    const parameter = await this.#get(Name);
    const current = parameter && Buffer.from(parameter.Value ?? "");
    const tags = fromTagList(parameter && (await this.#tags(Name)));
    // The nearest that Parameter Store comes to check-and-set: it narrows the race, and cannot close it.
    const overwrite = async (next: PutParameterRequest) =>
      (await this.#get(Name))?.Version === parameter?.Version && this.#put({ ...next, Overwrite: true });

    return {
      holder: parameter ? holderOf(tags) : "nobody",
      has: () => current !== undefined,
      read: () => current && documentOf(current),
      identity: () => Promise.resolve(parameter?.ARN ?? Name),
      put: (pushes, mark) => {
        const options = pushOptions(optionsSchema, spec);
        const value = lastValue(pushes, options.encodeAsDecoded ? payloadOf : inBase64);
        const next = { Name, ...requestFor(value, { ...options, secretType: options.secretType ?? parameter?.Type }) };
        if (!current) return () => this.#put({ ...next, Tags: toTagList({ ...options.tags, ...tagsFor(mark) }) });
        const same = current.equals(value) && parameter.Type === next.Type;
        const { added, removed } = tagChanges(tags, options.tags, lastSpec);
        if (same && !added && !removed) return undefined;
        const resource = { ResourceType: "Parameter", ResourceId: Name } as const;
        return async () => {
          const untag = () => this.#ssm.send(new RemoveTagsFromResourceCommand({ ...resource, TagKeys: removed }));
          const tag = () => this.#ssm.send(new AddTagsToResourceCommand({ ...resource, Tags: added }));
          if (removed) await this.account.call("ssm:RemoveTagsFromResource", untag);
          if (added) await this.account.call("ssm:AddTagsToResource", tag);
          return same || overwrite(next);
        };
      },
      remove: async () => {
        const send = () => this.#ssm.send(new DeleteParameterCommand({ Name }));
        await this.account.call("ssm:DeleteParameter", send, "ParameterNotFound");
        return true;
      },
    };
  }

  /** Release 0.1.0 made the parameter a JSON object that has the property. */
  async formerPush(
    key: string,
    properties: readonly (string | undefined)[],
    namespace: string,
  ): Promise<FormerPush | undefined> {
    if (!properties.some(Boolean)) return undefined;
    const snapshot = await this.open(key, undefined);
    const json = parseJson(snapshot.read()?.whole() ?? "");
    if (json?.[0] !== "{" || !mayPushFrom(namespace, snapshot)) return undefined;
    const property = properties.find((one) => one && selectProperty(json, one));
    if (!property) return undefined;
    const correction = `Parameter Store now ignores the property "${property}". To keep a JSON object, push one from a template.`;
    return { correction, secret: snapshot.read() };
  }

  async #get(Name: string) {
    const send = () =>
      this.#ssm.send(new GetParameterCommand({ Name, WithDecryption: true })).catch((error: unknown) => {
        if (error instanceof ParameterVersionNotFound) this.#droppedVersions.add(Name);
        throw error;
      });
    return (await this.account.call("ssm:GetParameter", send, "ParameterNotFound", "ParameterVersionNotFound"))
      ?.Parameter;
  }

  async #tags(ResourceId: string) {
    const command = new ListTagsForResourceCommand({ ResourceType: "Parameter", ResourceId });
    return (await this.account.call("ssm:ListTagsForResource", () => this.#ssm.send(command)))?.TagList;
  }

  async #put(request: PutParameterRequest): Promise<boolean> {
    const send = () => this.#ssm.send(new PutParameterCommand(request));
    return (await this.account.call("ssm:PutParameter", send, "ParameterAlreadyExists")) !== undefined;
  }
}
