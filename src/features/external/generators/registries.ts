// Registry logins for which a ServiceAccount's token is traded: Quay and Cloudsmith.
import * as z from "zod";
import { mapValues } from "../../../formats/json.ts";
import { Problem } from "../../../problem.ts";
import type { Connection } from "../../../remote/connection.ts";
import { expiryOf } from "../../../remote/jwt.ts";
import { serviceAccountRef, type ServiceAccountRef } from "../../../remote/references.ts";
import type { LoginCall } from "../../../remote/service.ts";
import type { Generated, GeneratorDefinition } from "./generator.ts";

const TOKEN_SECONDS = 600;

interface Trade {
  title: string;
  url: string;
  ref: ServiceAccountRef;
  /** The user name that goes with the registry's token. */
  user: string;
  call: (accountToken: string) => LoginCall;
  more?: Record<string, string>;
}

const base64 = (text: string) => Buffer.from(text).toString("base64");

async function trade({ title, url, ref, user, call, more }: Trade, connection: Connection): Promise<Generated> {
  const { Service } = await import("../../../remote/service.ts");
  const account = connection.access.serviceAccount(ref);
  const service = new Service(
    {
      ...{ provider: title.toLowerCase(), title, url, identity: [account.id, user] },
      async logIn(exchange) {
        const request = call(await account.token(ref.audiences ?? [], TOKEN_SECONDS));
        return { value: (await exchange(url, request, z.object({ token: z.string() }))).token };
      },
    },
    connection,
  );
  const { value } = await service.newToken();
  const expires = expiryOf(value);
  if (!expires) throw new Problem("InvalidReply", `${title}'s token does not say when it ends.`);
  const fields = { ...more, auth: base64(`${user}:${value}`), expiry: String(expires / 1000) };
  return { values: mapValues(Object.entries(fields), (text) => Buffer.from(text)), expires };
}

const quaySchema = z.lazy(() =>
  z.object({ url: z.string().optional().describe("By default quay.io."), robotAccount: z.string(), serviceAccountRef }),
);

export const quayToken: GeneratorDefinition<z.infer<typeof quaySchema>> = {
  kind: "QuayAccessToken",
  plural: "quayaccesstokens",
  field: "quayAccessTokenSpec",
  schema: quaySchema,
  issuesCredential: true,
  issuerOf: ({ url, robotAccount }) => [url, robotAccount],
  generate({ url, robotAccount: user, serviceAccountRef: ref }, connection) {
    const registry = (url || "quay.io").replace(/^https:\/\//, "");
    const call = (token: string) => ({
      name: "GetRobotToken",
      path: "/oauth2/federation/robot/token",
      headers: { authorization: `Basic ${base64(`${user}:${token}`)}` },
      cure: "Check that the robot is federated with this cluster's issuer and this ServiceAccount",
    });
    return trade({ title: "Quay", url: `https://${registry}`, ref, user, call, more: { registry } }, connection);
  },
};

const cloudsmithSchema = z.lazy(() =>
  z.object({
    apiUrl: z.string().optional().describe("By default https://api.cloudsmith.io."),
    orgSlug: z.string(),
    serviceSlug: z.string(),
    serviceAccountRef,
  }),
);

export const cloudsmithToken: GeneratorDefinition<z.infer<typeof cloudsmithSchema>> = {
  kind: "CloudsmithAccessToken",
  plural: "cloudsmithaccesstokens",
  field: "cloudsmithAccessTokenSpec",
  schema: cloudsmithSchema,
  issuesCredential: true,
  issuerOf: ({ apiUrl, orgSlug, serviceSlug }) => [apiUrl, orgSlug, serviceSlug],
  async generate({ apiUrl, orgSlug, serviceSlug, serviceAccountRef: ref }, connection) {
    if (!/^\w[\w.-]*$/.test(orgSlug)) throw new Problem("InvalidSpec", "orgSlug must be such as my-company.");
    const call = (token: string) => ({
      name: "ExchangeToken",
      path: `/openid/${orgSlug}/`,
      json: { oidc_token: token, service_slug: serviceSlug },
      cure: "Check orgSlug and serviceSlug, and that the organisation's OIDC provider accepts this ServiceAccount",
    });
    const url = apiUrl || "https://api.cloudsmith.io";
    return trade({ title: "Cloudsmith", url, ref, user: "token", call }, connection);
  },
};
