import { Problem } from "../../../../problem.ts";
import type { Access, Connection } from "../../../../remote/connection.ts";
import type { Tls } from "../../../../remote/http.ts";
import type { SecretKeyRef, ServiceAccountRef } from "../../../../remote/references.ts";
import type { Proof } from "./proof.ts";
import type { VaultConfig } from "./schema.ts";

const TOKEN_SECONDS = 600;

export type Login = { token: string } | Exchange;

interface Exchange extends Proof {
  path: string;
  tls?: Tls;
}

/** Reads the credentials of the first method that is set. */
export async function loginFor({ auth = {}, server }: VaultConfig, connection: Connection): Promise<Login> {
  const { access } = connection;
  // `echo token > file` is how most of these Secrets are made.
  const text = async (ref: SecretKeyRef | undefined, key?: string) =>
    (await access.secret(ref ?? {}, key)).toString().trim();
  const at = (mount: string) => `auth/${mount.replace(/^\/|\/$/g, "")}/login`;
  const fixed = (path: string, body: object): Exchange => ({ path, identity: body, body: () => Promise.resolve(body) });
  const minted = (mount: string, role: string | undefined, ref: ServiceAccountRef, more: string[], seconds: number) => {
    const account = access.serviceAccount(ref);
    const audiences = [...(ref.audiences ?? []), ...more];
    const body = async () => ({ role, jwt: await account.token(audiences, seconds) });
    return { path: at(mount), identity: [role, account.id, audiences], body };
  };

  const { tokenSecretRef, appRole, kubernetes, jwt, cert, iam, gcp } = auth;
  if (tokenSecretRef) return { token: await text(tokenSecretRef) };
  if (appRole) {
    if (!appRole.roleId && !appRole.roleRef) throw incomplete("auth.appRole needs roleId or roleRef");
    const roleId = appRole.roleId?.trim() || (await text(appRole.roleRef));
    return fixed(at(appRole.path), { role_id: roleId, secret_id: await text(appRole.secretRef) });
  }
  if (kubernetes) {
    const { mountPath, role, serviceAccountRef, secretRef } = kubernetes;
    if (serviceAccountRef) {
      const login = minted(mountPath, role, serviceAccountRef, [], TOKEN_SECONDS);
      const withStoredToken = async (refusal: unknown) => {
        const jwt = await access.serviceAccount(serviceAccountRef).storedToken();
        if (!jwt) throw refusal;
        return { role, jwt };
      };
      return { ...login, body: () => login.body().catch(withStoredToken) };
    }
    if (secretRef) return fixed(at(mountPath), { role, jwt: await text(secretRef, "token") });
    const operator = access.operatorIdentity();
    return { path: at(mountPath), identity: [role], body: async () => ({ role, jwt: await operator.token() }) };
  }
  const user = auth.ldap ?? auth.userPass;
  if (user) {
    const password = (await access.secret(user.secretRef ?? {})).toString().replace(/\r?\n$/, "");
    return fixed(`${at(user.path)}/${user.username.trim()}`, { password });
  }
  if (jwt) {
    if (jwt.secretRef) return fixed(at(jwt.path), { role: jwt.role, jwt: await text(jwt.secretRef) });
    if (!jwt.kubernetesServiceAccountToken)
      throw incomplete("auth.jwt needs secretRef or kubernetesServiceAccountToken");
    const { serviceAccountRef, audiences = ["vault"], expirationSeconds } = jwt.kubernetesServiceAccountToken;
    return minted(jwt.path, jwt.role, serviceAccountRef, audiences, expirationSeconds ?? TOKEN_SECONDS);
  }
  if (cert) {
    const tls = await clientPair(access, cert.clientCert, cert.secretRef);
    return { ...fixed(at(cert.path), { name: cert.vaultRole }), tls };
  }
  if (iam) return { path: at(iam.path || "aws"), ...(await (await import("./iam.ts")).iamProof(iam, connection)) };
  if (gcp)
    return { path: at(gcp.path || "gcp"), ...(await (await import("./gcp.ts")).gcpProof(gcp, server, connection)) };
  // A Vault Agent or Proxy adds its own token to requests that have none.
  return { token: "" };
}

export async function clientPair(access: Access, cert: SecretKeyRef = {}, key: SecretKeyRef = {}): Promise<Tls> {
  return { cert: await access.secret(cert, "tls.crt"), key: await access.secret(key, "tls.key") };
}

const incomplete = (what: string) => new Problem("InvalidSpec", `${what}.`);
