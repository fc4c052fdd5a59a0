import * as z from "zod";
import { mapValues } from "../../../formats/json.ts";
import { Problem } from "../../../problem.ts";
import { actsAsOperator, googleAuth } from "../../../remote/google/schema.ts";
import type { GeneratorDefinition } from "./generator.ts";

const schema = z.lazy(() => z.object({ projectID: z.string().describe("Has no effect."), auth: googleAuth() }));

export const gcrToken: GeneratorDefinition<z.infer<typeof schema>> = {
  kind: "GCRAccessToken",
  plural: "gcraccesstokens",
  field: "gcrAccessTokenSpec",
  issuesCredential: true,
  schema,
  issuerOf: ({ auth }) => [auth],
  usesOperatorIdentity: ({ auth }) => actsAsOperator(auth),
  async generate({ auth }, connection) {
    const { newGoogleToken } = await import("../../../remote/google/login.ts");
    const { value: password, expires } = await newGoogleToken("GCRAccessToken", auth, connection);
    if (!expires)
      throw new Problem("InvalidReply", "Google's answer does not say when the token ends. Check any proxy.");
    const fields = { username: "oauth2accesstoken", password, expiry: String(Math.floor(expires / 1000)) };
    return { values: mapValues(Object.entries(fields), (text) => Buffer.from(text)), expires };
  },
};
