import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { answers, cleanEnvironment, Daemon } from "./daemon.ts";
import { freePort, LOOPBACK } from "./ports.ts";
import { findProgram } from "./programs.ts";

export interface Vault {
  url: string;
  /** The root token. */
  token: string;
  /** The file of an audit device: a JSON line for each request, and one for each response. */
  auditLog: string;
  daemon: Daemon;
  /** Calls `/v1/<path>` as root. Resolves to the JSON reply, if there is one; rejects on an error status. */
  request(method: string, path: string, body?: unknown): Promise<unknown>;
}

/** Starts an unsealed Vault that keeps its data in memory, with a KV version 2 engine at `secret/`. */
export async function startVault(folder: string, env?: NodeJS.ProcessEnv): Promise<Vault> {
  const program = await findProgram("vault");
  const address = `${LOOPBACK}:${await freePort()}`;
  const url = `http://${address}`;
  const token = randomBytes(16).toString("hex");
  const auditLog = join(folder, "vault-audit.log");
  const args = ["server", "-dev", "-dev-no-store-token", `-dev-listen-address=${address}`, "-log-level=warn"];
  const daemon = new Daemon("vault", program, args, {
    ...cleanEnvironment(folder),
    ...env,
    VAULT_DEV_ROOT_TOKEN_ID: token,
    AWS_EC2_METADATA_DISABLED: "true",
  });

  const request: Vault["request"] = async (method, path, body) => {
    const response = await fetch(`${url}/v1/${path}`, {
      method,
      headers: { "x-vault-token": token },
      body: body === undefined ? null : JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`Vault answered ${method} ${path} with ${response.status}: ${text}`);
    return text ? (JSON.parse(text) as unknown) : undefined;
  };

  await daemon.ready(async () => {
    if (!(await answers(`${url}/v1/sys/health`))) return false;
    // The engine is mounted after Vault reports health, and refuses requests while it sets itself up.
    await request("GET", "secret/config");
    await request("PUT", "sys/audit/file", { type: "file", options: { file_path: auditLog } });
    return true;
  });
  return { url, token, auditLog, daemon, request };
}
