// Vault's Google Cloud method, which takes a JWT that a service account or an instance vouches for.
import * as z from "zod";
import { Problem } from "../../../../problem.ts";
import type { Connection } from "../../../../remote/connection.ts";
import { signWithKey } from "../../../../remote/google/credentials.ts";
import { gkeLogin, readKey } from "../../../../remote/google/login.ts";
import { askMetadata } from "../../../../remote/google/metadata.ts";
import { ACCOUNT_ANNOTATION, accountPath, endpointOf } from "../../../../remote/google/tokens.ts";
import { nowInSeconds } from "../../../../remote/jwt.ts";
import { Service } from "../../../../remote/service.ts";
import type { Proof } from "./proof.ts";
import type { GcpAuth } from "./schema.ts";

/** By default, Vault refuses a JWT that lasts more than 15 minutes. */
const JWT_SECONDS = 600;

export async function gcpProof(auth: GcpAuth, server: string, connection: Connection): Promise<Proof> {
  const { role, secretRef, workloadIdentity } = auth;
  const claimsFor = (sub: string) => ({ sub, aud: `vault/${role}`, exp: nowInSeconds() + JWT_SECONDS });
  const proof = (signer: unknown, jwt: () => string | Promise<string>): Proof => ({
    identity: ["gcp", role, signer],
    body: async () => ({ role, jwt: await jwt() }),
  });
  if (secretRef) {
    const key = await readKey(secretRef, connection.access);
    return proof(key, () => signWithKey(key, claimsFor(key.client_email)));
  }
  if (!workloadIdentity) {
    connection.access.operatorIdentity();
    const query = new URLSearchParams({ audience: `${server}/vault/${role}`, format: "full" }).toString();
    return proof("operator", () =>
      askMetadata(`instance/service-accounts/default/identity?${query}`, connection.environment),
    );
  }
  const { email, identity, logIn } = await gkeLogin(workloadIdentity, connection);
  if (!email) {
    const cure = `Give ServiceAccount "${workloadIdentity.serviceAccountRef.name}" the annotation ${ACCOUNT_ANNOTATION}`;
    throw new Problem("InvalidSpec", `Vault's gcp method knows only Google service accounts. ${cure}.`);
  }
  const url = endpointOf("iamcredentials");
  const service = new Service({ provider: "vault", title: "Google IAM", url, identity, logIn }, connection);
  return proof(identity, async () => {
    const call = {
      name: "SignJwt",
      path: `${accountPath(email)}:signJwt`,
      json: { payload: JSON.stringify(claimsFor(email)) },
      needs: `the role roles/iam.serviceAccountTokenCreator on ${email}`,
      changesNothing: true,
    };
    return (await service.ask(call, z.object({ signedJwt: z.string() }))).signedJwt;
  });
}
