// The process's own Azure identity, looked for in the order of Azure's SDKs.
import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { Problem } from "../../problem.ts";
import { tokenFor, type ServiceConnection } from "../service.ts";
import { withCertificate, withManagedIdentity, withPodToken, withSecret, type AzureLogin } from "./login.ts";

/** `az` hands out a token that has at least five minutes left. */
const CLI_TOKEN_SECONDS = 240;

/** Nothing, if `az` is not installed. */
async function tokenFromCli(resource: string): Promise<string | undefined> {
  const args = ["account", "get-access-token", `--resource=${resource}`, "--query=accessToken", "--output=tsv"];
  try {
    return (await promisify(execFile)("az", args, { timeout: 30_000 })).stdout.trim();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw new Problem("LoginFailed", "az gave no token. Run `az login`.");
  }
}

/** A secret or certificate in the environment, else workload identity, else `az login`, else a managed identity. */
export async function ownLogin(access: ServiceConnection["access"], authority: string): Promise<AzureLogin> {
  const { AZURE_TENANT_ID: tenant = "", AZURE_CLIENT_ID: client = "", AZURE_CLIENT_SECRET: secret } = process.env;
  const { AZURE_CLIENT_CERTIFICATE_PATH: certificate, AZURE_FEDERATED_TOKEN_FILE: federated } = process.env;
  if ((secret || certificate) && !(tenant && client))
    throw new Problem("InvalidCredentials", "AZURE_TENANT_ID or AZURE_CLIENT_ID is not set. Set both.");
  if (secret) return withSecret({ authority, tenant, client }, secret.trim());
  if (certificate) {
    const bundle = await readFile(certificate).catch(() => {
      throw new Problem("InvalidCredentials", "the file in AZURE_CLIENT_CERTIFICATE_PATH cannot be read.");
    });
    return withCertificate({ authority, tenant, client }, bundle);
  }
  if (federated) return withPodToken(access, authority);
  const managed = withManagedIdentity(access, client);
  return {
    identity: managed.identity,
    async token(exchange, resource) {
      const token = process.env.MSI_ENDPOINT ? undefined : await tokenFromCli(resource);
      return token ? tokenFor(token, CLI_TOKEN_SECONDS) : managed.token(exchange, resource);
    },
  };
}
