import { dirname, resolve } from "node:path";
import { parse } from "yaml";
import { CredentialsError } from "./errors.ts";
import { runExecPlugin, type ExecPlugin } from "./exec-plugin.ts";
import { readCredentialFile, REREAD_MS, type ConnectionOptions, type Credentials } from "./identity.ts";
import { parseProxy, ProxyError, proxyFor } from "./proxy.ts";

interface Cluster {
  server?: string;
  "certificate-authority"?: string;
  "certificate-authority-data"?: string;
  "tls-server-name"?: string;
  "insecure-skip-tls-verify"?: boolean;
  "proxy-url"?: string;
}

interface User {
  token?: string;
  tokenFile?: string;
  "client-certificate"?: string;
  "client-certificate-data"?: string;
  "client-key"?: string;
  "client-key-data"?: string;
  username?: string;
  password?: string;
  as?: string;
  "as-uid"?: string;
  "as-groups"?: string[];
  "as-user-extra"?: Record<string, string[]> | null;
  exec?: ExecPlugin | null;
  "auth-provider"?: { config?: { "id-token"?: string } } | null;
}

interface Context {
  cluster?: string;
  user?: string;
  namespace?: string;
}

interface Kubeconfig {
  folder: string;
  "current-context"?: string;
  clusters?: { name: string; cluster?: Cluster }[] | null;
  users?: { name: string; user?: User }[] | null;
  contexts?: { name: string; context?: Context }[] | null;
}

function readKubeconfig(file: string): Kubeconfig {
  const text = readCredentialFile(file);
  try {
    const parsed = parse(text, { prettyErrors: false, uniqueKeys: false, logLevel: "error" }) as object | null;
    const config: Kubeconfig = { ...parsed, folder: dirname(resolve(file)) };
    if ([config.clusters, config.users, config.contexts].every((list) => Array.isArray(list ?? []))) return config;
  } catch {
    // The parser's message quotes the file, tokens included.
  }
  throw new CredentialsError(`${file} is not a valid kubeconfig. Check it with: kubectl config view`);
}

/** Of several files, the first to define a name wins. Paths inside a file are relative to that file. */
function find<T extends { name: string }>(
  configs: Kubeconfig[],
  kind: string,
  name: string | undefined,
  list: (config: Kubeconfig) => T[] | null | undefined,
): (T & { folder: string }) | undefined {
  if (!name) return undefined;
  for (const config of configs) {
    const entry = list(config)?.find((candidate) => candidate.name === name);
    if (entry) return { ...entry, folder: config.folder };
  }
  throw new CredentialsError(`the kubeconfig has no ${kind} "${name}". See: kubectl config get-${kind}s`);
}

function pem(flag: string | undefined, data: string | undefined, folder = ".", file?: string): string | undefined {
  if (flag) return readCredentialFile(flag);
  if (data) return Buffer.from(data, "base64").toString();
  return file ? readCredentialFile(resolve(folder, file)) : undefined;
}

function address(text: string, what: string): URL {
  const full = text.includes("://") ? text : `https://${text}`;
  if (!URL.canParse(full)) throw new CredentialsError(`the kubeconfig's ${what} is not a URL`);
  return new URL(full);
}

function chooseProxy(stated: string | undefined, server: URL, env: NodeJS.ProcessEnv): URL | undefined {
  try {
    return stated ? parseProxy(stated, "the kubeconfig's proxy") : proxyFor(server, env);
  } catch (error) {
    throw error instanceof ProxyError ? new CredentialsError(error.message) : error;
  }
}

function fixedHeaders(user: User, flags: ConnectionOptions): Record<string, string | string[]> {
  const username = flags.username ?? user.username;
  const basic = Buffer.from(`${username ?? ""}:${flags.password ?? user.password ?? ""}`).toString("base64");
  const headers = Object.entries({
    authorization: username ? `Basic ${basic}` : undefined,
    "impersonate-user": flags.as ?? user.as,
    "impersonate-uid": flags.asUid ?? user["as-uid"],
    "impersonate-group": flags.asGroup ?? user["as-groups"],
    ...Object.fromEntries(
      Object.entries(user["as-user-extra"] ?? {}).map(([key, values]) => [
        `impersonate-extra-${encodeURIComponent(key)}`,
        values,
      ]),
    ),
  });
  return Object.fromEntries(headers.flatMap(([name, value]) => (value?.length ? [[name, value]] : [])));
}

export function fromKubeconfig(files: string[], flags: ConnectionOptions, env: NodeJS.ProcessEnv): Credentials {
  const configs = files.map(readKubeconfig);
  const current = flags.context ?? configs.map((config) => config["current-context"]).find(Boolean);
  const context = find(configs, "context", current, (config) => config.contexts)?.context ?? {};
  const site = find(configs, "cluster", flags.cluster ?? context.cluster, (config) => config.clusters);
  const account = find(configs, "user", flags.user ?? context.user, (config) => config.users);
  const cluster = site?.cluster ?? {};
  const user = account?.user ?? {};
  const folder = account?.folder ?? ".";

  const url = flags.server ?? cluster.server;
  if (!url)
    throw new CredentialsError("the kubeconfig selects no cluster. Choose one with: kubectl config use-context");
  const server = address(url, "server");
  const { "certificate-authority-data": caData, "certificate-authority": caFile } = cluster;
  const ca = pem(flags.certificateAuthority, caData, site?.folder, caFile);

  return {
    server,
    ca,
    serverName: flags.tlsServerName ?? cluster["tls-server-name"],
    insecure: flags.insecureSkipTlsVerify ?? cluster["insecure-skip-tls-verify"],
    proxy: chooseProxy(flags.proxyUrl ?? cluster["proxy-url"], server, env),
    namespace: context.namespace,
    headers: fixedHeaders(user, flags),
    async identify() {
      const cert = pem(flags.clientCertificate, user["client-certificate-data"], folder, user["client-certificate"]);
      const key = pem(flags.clientKey, user["client-key-data"], folder, user["client-key"]);
      const fromFile = () => pem(undefined, undefined, folder, user.tokenFile)?.trim();
      const token = flags.token ?? fromFile() ?? user.token ?? user["auth-provider"]?.config?.["id-token"];
      if (token || !user.exec) return { token, cert, key, expires: Date.now() + REREAD_MS };
      return { cert, key, ...(await runExecPlugin(user.exec, { folder, server, ca, env })) };
    },
  };
}
