import {
  AddTagsToResourceCommand,
  DeleteParameterCommand,
  GetParameterCommand,
  GetParametersByPathCommand,
  ListTagsForResourceCommand,
  ParameterVersionNotFound,
  PutParameterCommand,
  SSMClient,
  type PutParameterRequest,
} from "@aws-sdk/client-ssm";
import { z } from "zod";
import { hold, transiently } from "../../../../budget/current.ts";
import { mapValues, stringsOf } from "../../../../formats/json.ts";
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
  payloadOf,
  pushOptions,
  tagsFor,
  userTags,
  verbatim,
} from "../documents.ts";
import type { Absence, Creation, Provider, ReadOptions, RemoteSnapshot } from "../provider.ts";
import type { AwsConfig } from "./schema.ts";
import { fromTagList, tagDocument, toTagList } from "./tags.ts";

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

export async function connectParameterStore(config: AwsConfig, connection: Connection): Promise<Provider> {
  return new ParameterStore(config.prefix ?? "", await openAccount(config, connection));
}

class ParameterStore implements Provider {
  readonly existsAsWhole = true;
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
    return metadata ? tagDocument(await this.#tags(name)) : documentOf(Buffer.from(parameter.Value ?? ""), verbatim);
  }

  async find({ path, name, tags }: Find, wanted: (name: string, path: string) => Promise<boolean>): Promise<Values> {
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

  async open(key: string, spec: unknown): Promise<RemoteSnapshot> {
    const options = pushOptions(optionsSchema, spec);
    const Name = this.locate(key);
    const parameter = await this.#get(Name);
    const current = parameter && Buffer.from(parameter.Value ?? "");
    const tags = fromTagList(parameter && (await this.#tags(Name)));
    const Type = options.secretType ?? parameter?.Type ?? "String";
    const request = (value: Buffer): PutParameterRequest => {
      if (value.length === 0)
        throw new Problem("InvalidValue", "the value is empty, which Parameter Store cannot hold.");
      const { kmsKeyID, description, tier } = options;
      const Policies = tier?.policies === undefined ? undefined : JSON.stringify(tier.policies);
      const KeyId = Type === "SecureString" ? kmsKeyID : undefined;
      return { Name, Value: asText(value), Type, KeyId, Description: description, Tier: tier?.type, Policies };
    };
    // The nearest that Parameter Store comes to check-and-set: it narrows the race, and cannot close it.
    const overwrite = async (next: PutParameterRequest) =>
      (await this.#get(Name))?.Version === parameter?.Version && this.#put({ ...next, Overwrite: true });

    return {
      holder: parameter ? holderOf(tags) : "nobody",
      has: (property) => hasProperty(current, property),
      read: () => current && documentOf(current),
      identity: () => Promise.resolve(parameter?.ARN ?? Name),
      put: (pushes, mark) => {
        const value = afterPushes(current, pushes, options.encodeAsDecoded ? payloadOf : inBase64);
        const next = request(value);
        if (!current) return () => this.#put({ ...next, Tags: toTagList({ ...options.tags, ...tagsFor(mark) }) });
        const same = current.equals(value) && parameter.Type === Type;
        if (hasTags(tags, options.tags)) return same ? undefined : () => overwrite(next);
        const tagging = new AddTagsToResourceCommand({
          ResourceType: "Parameter",
          ResourceId: Name,
          Tags: toTagList(options.tags),
        });
        return () =>
          this.account.call("ssm:AddTagsToResource", () => this.#ssm.send(tagging)).then(() => same || overwrite(next));
      },
      remove: async (property) => {
        const rest = afterRemoving(current, property);
        if (rest) return overwrite(request(rest));
        await this.account.call(
          "ssm:DeleteParameter",
          () => this.#ssm.send(new DeleteParameterCommand({ Name })),
          "ParameterNotFound",
        );
        return true;
      },
    };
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
