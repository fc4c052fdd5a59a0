import * as z from "zod";
import { Problem } from "../../../problem.ts";
import type { Reply } from "../../../remote/http.ts";
import { nowInSeconds, rsaKey, signJwt } from "../../../remote/jwt.ts";
import { secretKeyRef, strings } from "../../../remote/references.ts";
import type { GeneratorDefinition } from "./generator.ts";
import type { Issuer } from "./lease.ts";

const schema = z.lazy(() =>
  z.object({
    appID: z.string(),
    installID: z.string(),
    url: z.string().optional().describe("By default https://api.github.com."),
    repositories: z.array(z.string()).optional().describe("By default all that the installation has."),
    permissions: strings.optional().describe("By default all that the installation has."),
    auth: z.object({ privateKey: z.object({ secretRef: secretKeyRef }) }),
  }),
);

/** GitHub also says so with 403. */
const isThrottled = ({ status, headers }: Reply) =>
  status === 403 && (headers["retry-after"] !== undefined || headers["x-ratelimit-remaining"] === "0");

const issuer: Issuer = {
  async revoke({ handle }, environment) {
    const { Server } = await import("../../../remote/http.ts");
    const { url, token } = z.object({ url: z.string(), token: z.string() }).parse(handle);
    const limits = { access: { trusted: false }, environment };
    const server = environment.share(["github tokens", url], () => new Server(url, {}, limits));
    const headers = {
      accept: "application/vnd.github+json",
      authorization: `Bearer ${token}`,
      "user-agent": "sealwright",
    };
    const { status } = await environment.measure("github", "RevokeInstallationToken", () =>
      server.send({ method: "DELETE", path: "/installation/token", headers }),
    );
    // 401 is the answer for a token that has ended already.
    if (status !== 204 && status !== 401)
      throw new Problem("InvalidReply", `GitHub answered RevokeInstallationToken with ${status}. This is tried again.`);
  },
};

export const githubToken: GeneratorDefinition<z.infer<typeof schema>> = {
  kind: "GithubAccessToken",
  plural: "githubaccesstokens",
  field: "githubAccessTokenSpec",
  schema,
  issuesCredential: true,
  issuerOf: ({ url, appID, installID, repositories, permissions }) => [
    url,
    appID,
    installID,
    repositories,
    permissions,
  ],
  issuer: () => Promise.resolve(issuer),
  async generate({ appID, installID, repositories, permissions, auth, ...spec }, connection, recorder) {
    const { Service } = await import("../../../remote/service.ts");
    if (!/^\d+$/.test(installID)) throw new Problem("InvalidSpec", "installID must be a number, in quotes.");
    const url = spec.url || "https://api.github.com";
    const pem = await connection.access.secret(auth.privateKey.secretRef);
    const now = nowInSeconds();
    const jwt = signJwt(rsaKey(pem, "auth.privateKey"), { iss: appID, iat: now - 10, exp: now + 300 });
    const call = {
      name: "CreateInstallationToken",
      path: `/app/installations/${installID}/access_tokens`,
      headers: { accept: "application/vnd.github+json", authorization: `Bearer ${jwt}` },
      json: { permissions, repositories: repositories?.length ? repositories : undefined },
      cure: "Check appID, installID and the key, and that the installation has these repositories and permissions",
    };
    const service = new Service(
      {
        ...{
          provider: "github",
          title: "GitHub",
          url,
          identity: [appID, pem.toString()],
          isThrottled,
          pauseMs: 60_000,
        },
        async logIn(exchange) {
          const reply = await exchange(url, call, z.object({ token: z.string().min(1), expires_at: z.string() }));
          return { value: reply.token, expires: Date.parse(reply.expires_at) || undefined };
        },
      },
      connection,
    );
    const { value, expires } = await service.newToken();
    const credential = expires ? { ends: expires, ms: expires - Date.now(), renewable: false } : undefined;
    recorder?.after({ handle: { url, token: value }, revocable: true, credential });
    return { values: new Map([["token", Buffer.from(value)]]), expires };
  },
};
