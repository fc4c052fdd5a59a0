// A namespace whose ExternalSecret "db" gets a PostgreSQL user from Vault.
import { gunzipSync } from "node:zlib";
import { expect } from "vitest";
import { ledgerName } from "../../src/features/external/leases/ledger.ts";
import { generated, tenant } from "../external/world.ts";
import { reflector } from "../mirror/mirroring.ts";
import { fromAll } from "../restart/workloads.ts";
import { eventually, sealwright } from "../support/index.ts";

export const S = "sealwright.dev/";
export const REVOKING = { [`${S}revoke`]: "when-unused", [`${S}revoke-grace`]: "0s" };
export const RENEWING = { [`${S}renew`]: "true" };

export const mirroredTo = (namespace) =>
  reflector({
    ...{ "reflection-allowed": "true", "reflection-allowed-namespaces": namespace },
    ...{ "reflection-auto-enabled": "true", "reflection-auto-namespaces": namespace },
  });

export async function connectVault({ vault }, postgres) {
  await vault.request("POST", "sys/auth/leases", { type: "approle" });
  await vault.request("POST", "sys/mounts/database", { type: "database" });
  await vault.request("POST", "database/config/postgres", {
    plugin_name: "postgresql-database-plugin",
    connection_url: postgres.url,
    allowed_roles: "*",
    username_template: "{{.RoleName}}-{{random 8 | lowercase}}",
  });
}

/** A Pod of the same second as a change counts as older than it. */
export async function nextSecond() {
  const second = Math.floor(Date.now() / 1000);
  await eventually(() => Date.now() >= (second + 1) * 1000);
}

/** @param options `role` and `login` are settings of Vault's two roles, and `rights` are beyond reading the credential. */
export async function database(world, options = {}) {
  const { cluster, postgres } = world;
  const { vault } = cluster;
  const t = await tenant(world);
  const { ns } = t;
  const setRole = (more?) =>
    vault.request("POST", `database/roles/${ns}`, {
      db_name: "postgres",
      creation_statements: `CREATE ROLE "{{name}}" LOGIN PASSWORD '{{password}}' VALID UNTIL '{{expiration}}'`,
      revocation_statements: 'DROP ROLE IF EXISTS "{{name}}"',
      ...{ default_ttl: "1h", ...options.role, ...more },
    });
  await setRole();
  const rights = { [`database/creds/${ns}`]: ["read"], ...options.rights };
  await vault.request("POST", `auth/leases/role/${ns}`, { token_policies: [await t.policy(rights)], ...options.login });
  await vault.request("POST", `auth/leases/role/${ns}/role-id`, { role_id: ns });
  const { data } = await vault.request("POST", `auth/leases/role/${ns}/secret-id`, {});
  await t.secret("approle", { id: data.secret_id });
  const auth = options.fixedToken
    ? await t.limitedTo(rights)
    : { appRole: { path: "leases", roleId: ns, secretRef: { name: "approle", key: "id" } } };
  const provider = { server: options.server ?? vault.url, auth };
  await t.generator("VaultDynamicSecret", "db", { provider, path: `database/creds/${ns}`, ...options.generator });

  const users = () => postgres.query(`select rolname from pg_roles where rolname like '${ns}-%' order by oid`);
  const it = {
    ...t,
    users,
    setRole,
    rights,
    user: async () => (await t.data("db"))?.username,
    annotations: async () => (await t.get("Secret", "db")).metadata.annotations,
    annotate: (annotations) => t.patch("ExternalSecret", "db", { metadata: { annotations } }),
    apply: (annotations, spec?) =>
      t.externalSecret("db", { dataFrom: [generated("VaultDynamicSecret", "db")], ...spec }, { annotations }),
    /** Resolves with the first values. */
    async declare(annotations = REVOKING, spec?) {
      await it.apply(annotations, spec);
      await t.ready("db");
      return t.data("db");
    },
    /** Resolves with the new values. */
    async rotate() {
      const before = await t.data("db");
      await it.annotate({ [`${S}rotate`]: String(Math.random()) });
      return it.replaced(before);
    },
    replaced: (before) =>
      eventually(async () => {
        const now = await t.data("db");
        expect(now).toBeDefined();
        expect(now).not.toEqual(before);
        return now;
      }),
    /** Waits until the database has the users of these values, and no other. */
    has: (...all) => eventually(async () => expect(await users()).toEqual(all.map(({ username }) => username))),
    pod: (name, { namespace = ns, container = fromAll(), spec = {}, ...metadata } = {}) =>
      cluster.create({
        ...{ apiVersion: "v1", kind: "Pod", metadata: { namespace, name, ...metadata } },
        spec: { containers: [{ name: "main", image: "app", ...container }], ...spec },
      }),
    endPod: (name, namespace = ns) => cluster.delete("v1/Pod", namespace, name),
    waitsFor: (pattern) => t.event("db", "RevocationWaiting", pattern),
    async ledger(home = "kube-system") {
      const secret = await cluster.get("Secret", home, ledgerName(`${ns}/db`));
      return secret && JSON.parse(gunzipSync(Buffer.from(secret.data["leases.json.gz"], "base64")).toString());
    },
    cli: (...args) => sealwright(args, { env: cluster.env }),
  };
  return it;
}
