import { z } from "zod";
import { bytesOf, dig, mapValues, members, textOf, type Json } from "../../../formats/json.ts";
import { Problem } from "../../../problem.ts";
import { retrySettings } from "../../../remote/references.ts";
import { vault } from "../providers/vault/definition.ts";
import { failure, succeeded } from "../providers/vault/replies.ts";
import { vaultSchema } from "../providers/vault/schema.ts";
import type { GeneratorDefinition } from "./generator.ts";

const schema = z.object({
  provider: vaultSchema,
  path: z.string().describe("The path in Vault's HTTP API, such as database/creds/app."),
  method: z.string().optional().describe("GET, LIST, DELETE, or any other word for a write."),
  parameters: z.unknown().optional().describe("The body of a write."),
  getParameters: z.record(z.string(), z.array(z.string())).optional().describe("The query of a GET."),
  resultType: z.enum(["Data", "Auth", "Raw"]).default("Data"),
  allowEmptyResponse: z.boolean().default(false),
  controller: z.string().optional(),
  retrySettings: retrySettings.optional(),
});

/** The end of a reply's lease, token or certificate. A KV v1 reply has a `lease_duration` too, but no lease. */
function endOf(reply: Json | undefined, asked: number, parentEnds: number): number | undefined {
  const lease = textOf(dig(reply, "lease_id")) ? reply : dig(reply, "auth");
  const seconds = Number(dig(lease, "lease_duration") ?? 0);
  if (seconds > 0) return Math.min(asked + seconds * 1000, dig(lease, "orphan") === "true" ? Infinity : parentEnds);
  return (dig(reply, "data", "certificate") && Number(dig(reply, "data", "expiration")) * 1000) || undefined;
}

export const vaultDynamicSecret: GeneratorDefinition<z.infer<typeof schema>> = {
  kind: "VaultDynamicSecret",
  plural: "vaultdynamicsecrets",
  field: "vaultDynamicSecretSpec",
  issuesCredential: true,
  schema,
  unsupported: ({ provider }) => vault.unsupported(provider),
  usesOperatorIdentity: ({ provider }) => vault.usesOperatorIdentity(provider),
  async generate(spec, connection) {
    const { openSession } = await import("../providers/vault/session.ts");
    const session = await openSession(spec.provider, { ...connection, retry: spec.retrySettings });
    const word = spec.method?.toUpperCase() || "GET";
    const method = word === "GET" || word === "LIST" ? "GET" : word === "DELETE" ? word : "POST";
    const pairs = Object.entries(spec.getParameters ?? {}).flatMap(([name, all]) =>
      all.map((one): [string, string] => [name, one]),
    );
    const query = new URLSearchParams(word === "LIST" ? [["list", "true"]] : word === "GET" ? pairs : []);
    const body = method === "POST" ? JSON.stringify(spec.parameters ?? {}) : undefined;
    const path = spec.path.replace(/^\/+|\/$/g, "");
    const asked = Date.now();
    const { reply, expires } = await session.lease({ name: "DynamicSecret", method, path, query, body });
    const empty = reply.status === 404 && dig(reply.body, "errors") === "[]";
    // Outside its few raw endpoints, Vault names the field even when it is null.
    const answer = members(reply.body);
    const wellFormed = spec.resultType === "Raw" ? answer : answer?.has(spec.resultType.toLowerCase());
    if (reply.status === 200 ? !wellFormed : !succeeded(reply) && !empty)
      throw failure(reply, { GET: "read", POST: "update", DELETE: "delete" }[method], path);

    const result = spec.resultType === "Raw" ? reply.body : dig(reply.body, spec.resultType.toLowerCase());
    const fields = empty ? undefined : members(result);
    if (!fields && !spec.allowEmptyResponse) {
      throw new Problem(
        "Missing",
        `Vault's answer for ${path} has no ${spec.resultType}. Check path, method and resultType.`,
      );
    }
    return { values: mapValues(fields ?? [], bytesOf), expires: endOf(reply.body, asked, expires) };
  },
};
