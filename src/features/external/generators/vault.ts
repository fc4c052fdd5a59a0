import * as z from "zod";
import { bytesOf, dig, mapValues, members, reencoded, textOf, type Json } from "../../../formats/json.ts";
import { Problem } from "../../../problem.ts";
import { retrySettings } from "../../../remote/references.ts";
import { vault } from "../providers/vault/definition.ts";
import { failure, succeeded } from "../providers/vault/replies.ts";
import { vaultSchema } from "../providers/vault/schema.ts";
import { fieldValue } from "../providers/vault/secret.ts";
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

/** A static role has no lease, and says in `ttl` when Vault rotates it. Vault may be a few seconds late with that. */
function rotationOf(data: Json | undefined): number | undefined {
  if (!dig(data, "last_vault_rotation")) return undefined;
  const seconds = Number(dig(data, "ttl"));
  return Number.isNaN(seconds) ? undefined : Date.now() + (seconds > 0 ? seconds + 1 : LATE_SECONDS) * 1000;
}

const LATE_SECONDS = 5;

/** The keys of Vault's Go client, which are there under External Secrets Operator even when Vault leaves them out. */
const USUAL_KEYS = {
  Data: {},
  Auth: {
    ...{ client_token: "", accessor: "", entity_id: "", policies: "", token_policies: "", identity_policies: "" },
    ...{ metadata: "", mfa_requirement: "", orphan: "false", renewable: "false", lease_duration: "0" },
  },
  Raw: { request_id: "", lease_id: "", lease_duration: "0", renewable: "false", data: "", warnings: "" },
};

export const vaultDynamicSecret: GeneratorDefinition<z.infer<typeof schema>> = {
  kind: "VaultDynamicSecret",
  plural: "vaultdynamicsecrets",
  field: "vaultDynamicSecretSpec",
  issuesCredential: true,
  schema,
  issuerOf: ({ provider, path, method, parameters, getParameters, resultType }) => [
    [provider.server, provider.namespace, path],
    [method, parameters, getParameters, resultType],
  ],
  unsupported: ({ provider }) => vault.unsupported(provider),
  usesOperatorIdentity: ({ provider }) => vault.usesOperatorIdentity(provider),
  issuer: async () => (await import("../providers/vault/leases.ts")).vaultIssuer,
  async generate(spec, connection, recorder) {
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
    const call = { name: "DynamicSecret", method, path, query, body } as const;
    const { reply, expires } = await (recorder
      ? (await import("../providers/vault/leases.ts")).issueRecorded(session, call, recorder)
      : session.lease(call));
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
    const usual = mapValues(Object.entries<string>(fields ? USUAL_KEYS[spec.resultType] : {}), (text) =>
      Buffer.from(text),
    );
    const spell = spec.resultType === "Data" ? fieldValue : (field: Json) => bytesOf(reencoded(field, true));
    return {
      values: new Map([...usual, ...mapValues(fields ?? [], spell)]),
      expires: endOf(reply.body, asked, expires),
      changesAt: rotationOf(dig(reply.body, "data")),
    };
  },
};
