// What a push sets on a Secrets Manager secret besides its value: tags, replicas and a resource policy.
import {
  DeleteResourcePolicyCommand,
  GetResourcePolicyCommand,
  PutResourcePolicyCommand,
  RemoveRegionsFromReplicationCommand,
  ReplicateSecretToRegionsCommand,
  TagResourceCommand,
  UntagResourceCommand,
  type DescribeSecretResponse,
  type SecretsManagerClient,
} from "@aws-sdk/client-secrets-manager";
import * as z from "zod";
import { canonical, parseJson } from "../../../../formats/json.ts";
import { Problem } from "../../../../problem.ts";
import type { Account } from "../../../../remote/aws/account.ts";
import type { Access } from "../../../../remote/connection.ts";
import { userTags } from "../marks.ts";
import { fromTagList, tagChanges } from "./tags.ts";

const resourcePolicy = z.strictObject({
  blockPublicPolicy: z.boolean().optional(),
  policySourceRef: z
    .strictObject({ kind: z.enum(["ConfigMap", "Secret"]), name: z.string(), key: z.string() })
    .optional(),
});

export const optionsSchema = z.strictObject({
  secretPushFormat: z.enum(["binary", "string"]).optional(),
  tags: userTags.optional(),
  description: z.string().optional(),
  kmsKeyId: z.string().optional(),
  replicationLocations: z.array(z.string()).optional(),
  resourcePolicy: resourcePolicy.optional(),
});
type Options = z.infer<typeof optionsSchema>;

/** One request that is yet to be sent. */
export type Change = () => Promise<unknown>;

export class SecretSettings {
  constructor(
    private readonly account: Account,
    private readonly client: SecretsManagerClient,
    private readonly SecretId: string,
  ) {}

  tags({ Tags }: DescribeSecretResponse, options: Options, lastOptions: unknown): Change[] {
    const { SecretId, client } = this;
    const { added, removed } = tagChanges(fromTagList(Tags), options.tags, lastOptions);
    return [
      ...this.#when(removed, "UntagResource", () =>
        client.send(new UntagResourceCommand({ SecretId, TagKeys: removed })),
      ),
      ...this.#when(added, "TagResource", () => client.send(new TagResourceCommand({ SecretId, Tags: added }))),
    ];
  }

  /** Without a list of regions, the replicas are left as they are. */
  replicas({ ReplicationStatus = [], KmsKeyId }: DescribeSecretResponse, regions: string[] | undefined): Change[] {
    if (!regions) return [];
    const { SecretId, client } = this;
    const present = ReplicationStatus.map(({ Region = "" }) => Region);
    const RemoveReplicaRegions = present.filter((region) => !regions.includes(region));
    const AddReplicaRegions = regions
      .filter((region) => !present.includes(region))
      .map((Region) => ({ Region, KmsKeyId }));
    return [
      ...this.#when(RemoveReplicaRegions.length, "RemoveRegionsFromReplication", () =>
        client.send(new RemoveRegionsFromReplicationCommand({ SecretId, RemoveReplicaRegions })),
      ),
      ...this.#when(AddReplicaRegions.length, "ReplicateSecretToRegions", () =>
        client.send(new ReplicateSecretToRegionsCommand({ SecretId, AddReplicaRegions })),
      ),
    ];
  }

  /** A policy is deleted only when the entry itself had one at its last push. */
  async policy(access: Access, exists: boolean, spec: unknown, lastSpec: unknown): Promise<Change[]> {
    const [wanted, last] = [spec, lastSpec].map(
      (each) => z.object({ resourcePolicy }).safeParse(each).data?.resourcePolicy,
    );
    const ref = wanted?.policySourceRef;
    if (!ref && !last?.policySourceRef) return [];
    const { SecretId, client } = this;
    const text = ref ? await (ref.kind === "Secret" ? access.secret(ref) : access.configMap(ref)) : "";
    const ResourcePolicy = parseJson(text);
    if (text.length > 0 && !ResourcePolicy) throw new Problem("InvalidValue", "the resource policy is not JSON.");
    const get = () => client.send(new GetResourcePolicyCommand({ SecretId }));
    const reply = exists ? await this.account.call("secretsmanager:GetResourcePolicy", get) : undefined;
    const current = parseJson(reply?.ResourcePolicy ?? "");
    if (!ResourcePolicy)
      return this.#when(current, "DeleteResourcePolicy", () =>
        client.send(new DeleteResourcePolicyCommand({ SecretId })),
      );
    const command = new PutResourcePolicyCommand({
      SecretId,
      ResourcePolicy,
      BlockPublicPolicy: wanted?.blockPublicPolicy,
    });
    return this.#when(!current || canonical(current) !== canonical(ResourcePolicy), "PutResourcePolicy", () =>
      client.send(command),
    );
  }

  #when(needed: unknown, action: string, request: Change): Change[] {
    return needed ? [() => this.account.call(`secretsmanager:${action}`, request)] : [];
  }
}
