import { setTimeout as sleep } from "node:timers/promises";
import { HOGS, startHogs } from "../limits/hogs.ts";
import { eventually } from "../support/index.ts";
import { HOME, type Rig } from "./rig.ts";

/** What a fault may use. `meanwhile` has users do a few things, and gives the operator a moment to stumble. */
interface Play {
  rig: Rig;
  random(): number;
  meanwhile(options?: { withoutVault: boolean }): Promise<void>;
  /** Until it is called again, decides what happens to each request to the API server or to Vault. */
  disturb(rule?: (request, server: "api" | "vault") => object | undefined): void;
}

const apiProxies = (rig) => rig.replicas.map(({ proxy }) => proxy);

/** Disturbs about half of the requests that `applies` to. */
const sometimes =
  (interference, applies) =>
  async ({ random, meanwhile, disturb }: Play) => {
    disturb((request, server) => (applies(request, server) && random() < 0.5 ? interference : undefined));
    await meanwhile();
    disturb();
  };

const withEventsHeld =
  (end) =>
  async ({ rig, meanwhile }: Play) => {
    for (const proxy of apiProxies(rig)) proxy.holdEvents();
    await meanwhile();
    apiProxies(rig).forEach(end);
  };

const holder = async ({ cluster }) => (await cluster.get("Lease", HOME, "sealwright"))?.spec.holderIdentity;

const leaderOf = (rig) =>
  eventually(
    () =>
      rig.replicas.find(({ operator }) =>
        /now the leader/.test(
          operator
            .logs()
            .match(/"(now the leader|no longer the leader|starting)"/g)
            .at(-1),
        ),
      ) ?? false,
  );

export const faults: Record<string, (play: Play) => Promise<unknown>> = {
  "watch events are delayed": withEventsHeld((proxy) => proxy.releaseEvents()),
  "watch events are dropped": withEventsHeld((proxy) => proxy.endWatches()),
  "watches expire": withEventsHeld((proxy) => proxy.endWatches({ expired: true })),
  "writes are answered with 409": sometimes({ status: 409 }, ({ isWrite }, server) => isWrite && server === "api"),
  "requests are answered with 429": sometimes({ status: 429, headers: { "retry-after": "1" } }, () => true),
  "requests are answered with 500": sometimes({ status: 500 }, () => true),
  "replies to writes are lost": sometimes({ loseReply: true }, ({ isWrite }) => isWrite),

  async "connections freeze"({ rig, meanwhile }) {
    for (const proxy of rig.proxies) proxy.freeze({ newOnesToo: true });
    await meanwhile();
    for (const proxy of rig.proxies) proxy.thaw();
  },

  async "the API server restarts"({ rig, meanwhile }) {
    await meanwhile();
    await rig.cluster.restartApiServer();
  },

  async "Vault is sealed"({ rig, meanwhile }) {
    const { vault } = rig.cluster;
    await vault.request("PUT", "sys/seal");
    await meanwhile({ withoutVault: true });
    await vault.request("PUT", "sys/unseal", { key: /Unseal Key: (\S+)/.exec(vault.daemon.output)[1] });
    await eventually(() => vault.request("GET", "secret/config"));
  },

  async "Vault's tokens are revoked"({ rig, meanwhile }) {
    await rig.cluster.vault.request("POST", "sys/leases/revoke-prefix/auth/approle", { sync: true });
    await meanwhile();
  },

  async "a tenant asks for too much"({ rig, meanwhile }) {
    const tenant = await startHogs(rig.cluster, await rig.cluster.namespace());
    try {
      // Generating an RSA key cannot be stopped, so those would keep the cores busy long after this fault.
      await Promise.all(HOGS.filter((name) => name !== "keys").map(tenant.apply));
      await meanwhile();
    } finally {
      await tenant.remove();
      tenant.stop();
    }
  },

  async "the leader is cut off"({ rig, meanwhile }) {
    const { proxy } = await leaderOf(rig);
    proxy.freeze({ newOnesToo: true });
    const before = await holder(rig);
    await meanwhile();
    await eventually(async () => (await leaderOf(rig)).proxy !== proxy || (await holder(rig)) !== before);
    await meanwhile();
    proxy.thaw();
  },

  async "the leader is killed"({ rig, random, meanwhile }) {
    const { operator } = await leaderOf(rig);
    await Promise.all([meanwhile(), sleep(random() * 300).then(() => operator.stop("SIGKILL"))]);
    await operator.restart();
  },
};
