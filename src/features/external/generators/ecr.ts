import * as z from "zod";
import { mapValues } from "../../../formats/json.ts";
import { Problem } from "../../../problem.ts";
import { awsIdentity, usesDefaultChain } from "../../../remote/aws/identity.ts";
import type { GeneratorDefinition } from "./generator.ts";

const schema = z.object({ ...awsIdentity.shape, scope: z.string().optional().describe("Only private is supported.") });

export const ecrToken: GeneratorDefinition<z.infer<typeof schema>> = {
  kind: "ECRAuthorizationToken",
  plural: "ecrauthorizationtokens",
  field: "ecrAuthorizationTokenSpec",
  issuesCredential: true,
  schema,
  issuerOf: ({ region, role, auth }) => [region, role, auth],
  unsupported: ({ scope }) => (scope === "public" ? `ECR scope "public"` : undefined),
  usesOperatorIdentity: usesDefaultChain,
  async generate(spec, connection) {
    const grant = await (await import("../providers/aws/ecr.ts")).authorize(spec, connection);
    const [, username, password] =
      /^(.*?):(.*)$/s.exec(Buffer.from(grant?.authorizationToken ?? "", "base64").toString()) ?? [];
    if (!username || !password || !grant?.expiresAt) throw new Problem("InvalidReply", "ECR's answer holds no token.");
    const expires = grant.expiresAt.getTime();
    const fields = {
      username,
      password,
      proxy_endpoint: grant.proxyEndpoint ?? "",
      expires_at: String(Math.floor(expires / 1000)),
    };
    return { values: mapValues(Object.entries(fields), (text) => Buffer.from(text)), expires };
  },
};
