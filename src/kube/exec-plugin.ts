import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { CredentialsError } from "./errors.ts";
import type { Identity } from "./identity.ts";

/** The `exec` block of a kubeconfig's user. */
export interface ExecPlugin {
  apiVersion?: string;
  command: string;
  args?: string[] | null;
  env?: { name: string; value: string }[] | null;
  provideClusterInfo?: boolean;
  interactiveMode?: string;
}

interface Setting {
  folder: string;
  server: URL;
  ca: string | undefined;
  env: NodeJS.ProcessEnv;
}

interface ExecCredential {
  status?: { token?: string; clientCertificateData?: string; clientKeyData?: string; expirationTimestamp?: string };
}

const RENEW_EARLY_MS = 10_000;
const TIME_LIMIT_MS = 300_000;

export async function runExecPlugin(plugin: ExecPlugin, { folder, server, ca, env }: Setting): Promise<Identity> {
  const interactive = process.stdin.isTTY && plugin.interactiveMode !== "Never";
  const cluster = { server: server.href, "certificate-authority-data": ca && Buffer.from(ca).toString("base64") };
  const spec = { interactive, ...(plugin.provideClusterInfo && { cluster }) };
  const child = spawn(
    plugin.command.includes("/") ? resolve(folder, plugin.command) : plugin.command,
    plugin.args ?? [],
    {
      stdio: [interactive ? "inherit" : "ignore", "pipe", "inherit"],
      env: {
        ...env,
        ...Object.fromEntries((plugin.env ?? []).map(({ name, value }) => [name, value])),
        KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion: plugin.apiVersion, kind: "ExecCredential", spec }),
      },
    },
  );
  const failure = (what: string) => new CredentialsError(`the credential plugin "${plugin.command}" ${what}`);
  const limit = setTimeout(() => child.kill(), TIME_LIMIT_MS);
  const [output] = await Promise.all([text(child.stdout), once(child, "close")])
    .catch(() => Promise.reject(failure("could not be started. Install it, or put it on PATH.")))
    .finally(() => clearTimeout(limit));
  if (child.exitCode !== 0) throw failure(`failed (${child.signalCode ?? `exit status ${child.exitCode ?? 0}`})`);

  const { token, clientCertificateData: cert, clientKeyData: key, expirationTimestamp } = readCredential(output) ?? {};
  if (!token && !cert) throw failure("printed no token or certificate");
  const expires = expirationTimestamp ? Date.parse(expirationTimestamp) - RENEW_EARLY_MS : Infinity;
  return { token, ...(cert && { cert, key }), expires };
}

function readCredential(output: string): ExecCredential["status"] {
  try {
    return (JSON.parse(output) as ExecCredential).status;
  } catch {
    return undefined;
  }
}
