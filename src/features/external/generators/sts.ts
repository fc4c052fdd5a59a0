import * as z from "zod";
import { mapValues } from "../../../formats/json.ts";
import { Problem } from "../../../problem.ts";
import { awsIdentity, usesDefaultChain } from "../../../remote/aws/identity.ts";
import type { GeneratorDefinition } from "./generator.ts";

const schema = z.lazy(() =>
  awsIdentity.extend({
    role: z.string().optional().describe("Refused, since AWS gives a session token only for long-term keys."),
    requestParameters: z
      .object({
        sessionDuration: z.int32().optional().describe("In seconds."),
        serialNumber: z.string().optional().describe("The user's MFA device."),
        tokenCode: z.string().optional(),
      })
      .optional(),
  }),
);

export const stsToken: GeneratorDefinition<z.infer<typeof schema>> = {
  kind: "STSSessionToken",
  plural: "stssessiontokens",
  field: "stsSessionTokenSpec",
  issuesCredential: true,
  schema,
  issuerOf: ({ region, auth, requestParameters }) => [region, auth, requestParameters?.serialNumber],
  usesOperatorIdentity: usesDefaultChain,
  async generate(spec, connection) {
    if (spec.role || spec.auth?.jwt) {
      const cure = `Remove ${spec.role ? "role" : "auth.jwt"}, and name an IAM user's keys in auth.secretRef`;
      throw new Problem("InvalidSpec", `AWS gives a session token only for long-term keys. ${cure}.`);
    }
    const { sessionDuration, serialNumber, tokenCode } = spec.requestParameters ?? {};
    const input = { DurationSeconds: sessionDuration, SerialNumber: serialNumber, TokenCode: tokenCode };
    const { sessionKeys } = await import("../../../remote/aws/session-token.ts");
    const keys = await sessionKeys(spec, input, connection);
    const expires = keys.Expiration.getTime();
    const fields = {
      access_key_id: keys.AccessKeyId,
      secret_access_key: keys.SecretAccessKey,
      session_token: keys.SessionToken,
      expiration: String(Math.floor(expires / 1000)),
    };
    return { values: mapValues(Object.entries(fields), (text) => Buffer.from(text)), expires };
  },
};
