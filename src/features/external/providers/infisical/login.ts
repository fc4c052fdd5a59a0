import * as z from "zod";
import { Problem } from "../../../../problem.ts";
import type { Access } from "../../../../remote/connection.ts";
import { credential } from "../../../../remote/credentials.ts";
import { tokenFor, type ServiceSettings } from "../../../../remote/service.ts";
import type { InfisicalConfig } from "./schema.ts";

const POD_TOKEN = "/var/run/secrets/kubernetes.io/serviceaccount/token";
const loginReply = z.object({ accessToken: z.string().min(1), expiresIn: z.number().optional() });

type Login = Pick<ServiceSettings, "identity" | "logIn">;

export async function loginOf({ auth, secretsScope }: InfisicalConfig, access: Access, url: string): Promise<Login> {
  const organizationSlug = secretsScope.organizationSlug || undefined;
  const through = (method: string, fields: object, cure: string, jwt?: () => Promise<string>): Login => ({
    identity: [method, fields, organizationSlug],
    async logIn(exchange) {
      const json = { jwt: await jwt?.(), ...fields, organizationSlug };
      const reply = await exchange(
        url,
        { name: "Login", path: `/v1/auth/${method}-auth/login`, json, cure },
        loginReply,
      );
      return tokenFor(reply.accessToken, reply.expiresIn);
    },
  });
  const { universalAuthCredentials: universal, jwtAuthCredentials: jwt, kubernetesAuthCredentials: pod } = auth;
  if (universal) {
    const clientId = await credential(access, universal.clientId);
    const clientSecret = await credential(access, universal.clientSecret);
    return through("universal", { clientId, clientSecret }, "Check the client ID, and that its secret has not expired");
  }
  if (jwt) {
    const fields = { identityId: await credential(access, jwt.identityId), jwt: await credential(access, jwt.jwt) };
    return through("jwt", fields, "Check the identity, and that the JWT has not expired");
  }
  if (pod) {
    const operator = access.operatorIdentity();
    const path = pod.serviceAccountTokenPath;
    if (path?.name && !["", POD_TOKEN].includes((await access.secret(path)).toString().trim()))
      throw new Problem("Unsupported", "a store reads no file. Remove serviceAccountTokenPath.");
    const cure = "Check that the identity allows the operator's ServiceAccount and namespace";
    return through("kubernetes", { identityId: await credential(access, pod.identityId) }, cure, () =>
      operator.token(),
    );
  }
  if (!auth.tokenAuthCredentials)
    throw new Problem("InvalidSpec", "auth names no method. Add universalAuthCredentials.");
  const token = await credential(access, auth.tokenAuthCredentials.accessToken);
  return { identity: token, logIn: token };
}
