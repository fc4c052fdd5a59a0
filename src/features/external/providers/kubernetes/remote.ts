import { parse } from "yaml";
import * as z from "zod";
import { parseYamlWithinBudget } from "../../../../formats/yaml.ts";
import { parseProxy } from "../../../../kube/proxy.ts";
import { Problem } from "../../../../problem.ts";
import type { Closable, Connection, ServiceAccount } from "../../../../remote/connection.ts";
import { encodePath, Server, type Reply, type Tls } from "../../../../remote/http.ts";
import { THIS_CLUSTER, type KubernetesConfig } from "./schema.ts";

const TOKEN_SECONDS = 3600;

interface Target {
  url: string;
  tls: Tls;
  proxy?: URL | undefined;
  token?: string | undefined;
  account?: { of: ServiceAccount; audiences: string[] };
}

/** Another API server, or this one, under a store's own credentials. */
export class Remote implements Closable {
  #minted: { token: Promise<string>; until: number } | undefined;

  constructor(
    private readonly server: Server,
    public target: Target,
    private readonly environment: Connection["environment"],
  ) {}

  async send(
    name: string,
    method: string,
    path: string,
    query: Record<string, string> = {},
    body?: object,
  ): Promise<Reply> {
    const token = await this.#token();
    const request = {
      method,
      path: `/${encodePath(path)}?${new URLSearchParams(query).toString()}`,
      headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) },
      body: body && JSON.stringify(body),
      changesNothing: path.startsWith("apis/authorization.k8s.io/"),
    };
    const reply = await this.environment.measure("kubernetes", name, () => this.server.send(request));
    if (reply.status !== 401) return reply;
    this.#minted = undefined;
    throw new Problem("LoginFailed", `${this.server.url.origin} does not accept the store's credentials (401).`);
  }

  close(): void {
    this.server.close();
  }

  async #token(): Promise<string | undefined> {
    const { account, token } = this.target;
    if (!account) return token;
    if (!this.#minted || Date.now() > this.#minted.until) {
      this.#minted = {
        token: account.of.token(account.audiences, TOKEN_SECONDS),
        until: Date.now() + TOKEN_SECONDS * 500,
      };
      this.#minted.token.catch(() => (this.#minted = undefined));
    }
    return this.#minted.token;
  }
}

export async function openRemote(config: KubernetesConfig, connection: Connection): Promise<Remote> {
  const { access, environment } = connection;
  const target = config.authRef
    ? fromKubeconfig(await access.secret(config.authRef))
    : await fromFields(config, connection);
  const { url, tls, proxy, token, account } = target;
  // The operator's own API server is no tenant's choice, so it needs no place in the list of allowed servers. A proxy is.
  const trusted = access.trusted || (url === environment.cluster.url && !proxy);
  const identity = [
    "kubernetes",
    [trusted, url, proxy?.href, tls.serverName, tls.insecure],
    ...[tls.ca, tls.cert, tls.key, token, account?.of.id, account?.audiences],
  ];
  const limits = { access: { trusted }, environment };
  const make = () => new Remote(new Server(url, { ...tls, proxy }, limits), target, environment);
  return Object.assign(environment.share(identity, make), { target });
}

async function fromFields({ server, auth }: KubernetesConfig, { access, environment }: Connection): Promise<Target> {
  const written = server?.url || THIS_CLUSTER;
  const local = /^(https:\/\/)?kubernetes\.default(\.svc)?$/.test(written);
  const url = local ? environment.cluster.url : written.replace(/^(?!\w+:\/\/)/, "https://");
  const ca = (await access.certificates(server ?? {})) ?? (local ? environment.cluster.ca : undefined);
  if (auth?.token) return { url, tls: { ca }, token: (await access.secret(auth.token.bearerToken)).toString().trim() };
  if (auth?.serviceAccount) {
    const account = { of: access.serviceAccount(auth.serviceAccount), audiences: auth.serviceAccount.audiences ?? [] };
    return { url, tls: { ca }, account };
  }
  if (!auth?.cert)
    throw new Problem("InvalidSpec", "the store needs auth.serviceAccount, auth.token, auth.cert or authRef.");
  return {
    url,
    tls: { ca, cert: await access.secret(auth.cert.clientCert), key: await access.secret(auth.cert.clientKey) },
  };
}

const inline = z
  .string()
  .transform((text) => Buffer.from(text, "base64"))
  .optional();
const kubeconfig = z.object({
  "current-context": z.string(),
  contexts: z.array(z.object({ name: z.string(), context: z.object({ cluster: z.string(), user: z.string() }) })),
  clusters: z.array(
    z.object({
      name: z.string(),
      cluster: z.object({
        server: z.string(),
        "certificate-authority-data": inline,
        "tls-server-name": z.string().nullish(),
        "insecure-skip-tls-verify": z.boolean().nullish(),
        "proxy-url": z.string().nullish(),
      }),
    }),
  ),
  users: z.array(
    z.object({
      name: z.string(),
      user: z.object({ token: z.string().optional(), "client-certificate-data": inline, "client-key-data": inline }),
    }),
  ),
});

/** A tenant wrote this file, so its plugins are not run and the files that it names are not read. */
function fromKubeconfig(file: Buffer): Target {
  let config: z.infer<typeof kubeconfig>;
  try {
    config = kubeconfig.parse(
      parseYamlWithinBudget(file.toString(), (text) => parse(text, { logLevel: "error" }) as unknown),
    );
  } catch {
    throw new Problem("InvalidSpec", "authRef does not hold a kubeconfig with a current context.");
  }
  const context = config.contexts.find(({ name }) => name === config["current-context"])?.context;
  const cluster = config.clusters.find(({ name }) => name === context?.cluster)?.cluster;
  const user = config.users.find(({ name }) => name === context?.user)?.user;
  if (!cluster || !(user?.token ?? user?.["client-key-data"])) {
    throw new Problem(
      "InvalidSpec",
      "the kubeconfig needs a token or client-key-data. Plugins and files are not used.",
    );
  }
  const ca = cluster["certificate-authority-data"];
  const tls = {
    ca,
    serverName: cluster["tls-server-name"] ?? undefined,
    // client-go refuses a kubeconfig with both. Here the CA wins.
    insecure: cluster["insecure-skip-tls-verify"] === true && !ca?.length,
    cert: user["client-certificate-data"],
    key: user["client-key-data"],
  };
  return { url: cluster.server, tls, proxy: proxyOf(cluster["proxy-url"]), token: user.token };
}

function proxyOf(text: string | null | undefined): URL | undefined {
  try {
    return text ? parseProxy(text, "the kubeconfig's proxy-url") : undefined;
  } catch (error) {
    throw new Problem("InvalidSpec", `${(error as Error).message}.`);
  }
}
