import { afterAll, beforeAll, expect, test } from "vitest";
import { externalSecret } from "../install/exercises.ts";
import { eventually, metric, startCluster, startOperator, textOf } from "../support/index.ts";

let cluster, operator;
beforeAll(async () => {
  cluster = await startCluster({ vault: true });
  operator = await startOperator(cluster, { args: ["--features=external"] });
  const metadata = { namespace: "default", name: "vault" };
  await cluster.apply({ apiVersion: "v1", kind: "Secret", metadata, stringData: { token: cluster.vault.token } });
  const vault = {
    server: cluster.vault.url,
    path: "secret",
    auth: { tokenSecretRef: { name: "vault", key: "token" } },
  };
  await cluster.apply({
    apiVersion: "external-secrets.io/v1",
    kind: "SecretStore",
    metadata,
    spec: { provider: { vault } },
  });
});
afterAll(() => cluster?.stop());

const store = (key, password) => cluster.vault.request("POST", `secret/data/${key}`, { data: { password } });
const secret = (name) => cluster.get("Secret", "default", name);

async function declare(name, template) {
  await store(name, "one");
  const spec = { refreshInterval: "1s", secretStoreRef: { name: "vault" }, dataFrom: [{ extract: { key: name } }] };
  await cluster.apply(externalSecret({ namespace: "default", name }, { ...spec, target: { template } }));
  return eventually(async () => (await secret(name)) ?? false);
}

async function twoRefreshes(name) {
  const syncs = () => metric(operator, "externalsecret_sync_calls_total", `name="${name}"`);
  const before = await syncs();
  await eventually(async () => (await syncs()) >= before + 2);
}

test("salted output outlives refreshes and a restart, and follows a new value or a repair", async () => {
  const data = { auth: '{{ htpasswd "me" .password }}', token: "{{ randAlphaNum 20 }}" };
  const metadata = { annotations: { id: "{{ uuidv4 }}" } };
  const first = await declare("salted", { type: "example", mergePolicy: "Merge", metadata, data });
  await twoRefreshes("salted");
  await operator.restart();
  await twoRefreshes("salted");
  expect(await secret("salted")).toEqual(first);

  await store("salted", "two");
  await eventually(async () => expect(textOf(await secret("salted")).password).toBe("two"));
  expect((await secret("salted")).data.auth).not.toBe(first.data.auth);
  await cluster.patch("Secret", "default", "salted", { data: { auth: btoa("edited") } });
  await eventually(async () => expect(textOf(await secret("salted")).auth).toMatch(/^me:\$2a/));
});

test("a template that reads the clock is rendered at every refresh", async () => {
  const first = await declare("clock", { data: { at: "{{ now | unixEpoch }} {{ uuidv4 }}" } });
  await eventually(async () => expect((await secret("clock")).data.at).not.toBe(first.data.at));
});
