// The way to a store: which proxy a request takes, and what the address guard demands of that way.
import type { Socket } from "node:net";
import { Dialer, type TlsSettings } from "../kube/dial.ts";
import { hostOf, proxyFor } from "../kube/proxy.ts";
import { checkProxiedServer, guardedLookup, isForbiddenAddress } from "./address.ts";
import { fairLookup } from "./lookup.ts";

/** The operator's proxy for a store. Only this node can reach its metadata service, and only a Pod its cluster's Service. */
export function storeProxy(server: URL, env = process.env): URL | undefined {
  const host = hostOf(server);
  const isLocal =
    isForbiddenAddress(host) || /^metadata\.google\.internal\.?$/.test(host) || host === env.KUBERNETES_SERVICE_HOST;
  return isLocal ? undefined : proxyFor(server, env);
}

export interface RouteSettings extends TlsSettings {
  /** A proxy that the store names, in place of the operator's. `null` takes none. */
  proxy?: URL | null | undefined;
}

interface Limits {
  trusted: boolean;
  allowedServers: readonly string[];
  timeoutMs: number;
}

export interface StoreRoute {
  proxy: URL | undefined;
  connect(): Promise<Socket>;
}

/** The URLs of a tenant's server and proxy must have passed `checkTenantServer`. This judges what they resolve to. */
export function routeTo(server: URL, settings: RouteSettings, limits: Limits): StoreRoute {
  const { trusted, allowedServers, timeoutMs } = limits;
  const proxy = settings.proxy === undefined ? storeProxy(server) : (settings.proxy ?? undefined);
  // The operator's own proxy may be at any address.
  const isTrusted = trusted || (proxy !== undefined && !settings.proxy);
  const lookup = isTrusted ? fairLookup(true, timeoutMs) : guardedLookup(fairLookup(false, timeoutMs));
  const dialer = new Dialer(settings);
  return {
    proxy,
    async connect() {
      if (proxy && !trusted) await checkProxiedServer(server, allowedServers);
      return dialer.dial(server, { proxy, lookup, timeoutMs });
    },
  };
}
