// Plays the cases of cases.ts on one cluster, and reads back what its operator made of them.
import { versionOf } from "../../src/features/external/sync/upstream.ts";
import { base64, conditionOf, tenant } from "../external/world.ts";
import { textOf } from "../support/index.ts";

// The peer labels a Secret as managed before it knows whether it will write to it.
const OURS = /^(sealwright\.dev\/|managed-by$|force-sync$|reconcile\.external-secrets\.io\/managed$)/;
const withoutOurs = (marks = {}) => Object.fromEntries(Object.entries(marks).filter(([name]) => !OURS.test(name)));

export async function playerOn(cluster) {
  const t = await tenant({ cluster }, { name: "shop" });
  const remote = await tenant({ cluster }, { name: "remote" });
  await t.secret("admin", { token: cluster.token });
  const auth = { token: { bearerToken: { name: "admin", key: "token" } } };
  const server = { url: cluster.server, caBundle: base64(cluster.ca) };
  await t.store("kubernetes", { kubernetes: { remoteNamespace: remote.ns, server, auth } });
  const fakeData = new Map();

  const storeOf = ({ id, store }) => (store === "fake" ? id : store);
  const keyOf = ({ id, store }, name) => (store === "kubernetes" ? `${id}-${name}` : `${id}/${name}`);
  const unlessAbsent = (promise) => promise.catch(() => undefined);

  /** Without a document, it removes the secret. */
  async function put(one, name, document) {
    const key = keyOf(one, name);
    if (one.store === "kubernetes")
      await (document ? remote.secret(key, document) : unlessAbsent(remote.remove("Secret", key)));
    if (one.store === "vault")
      await (document
        ? t.vault.request("POST", `secret/data/${key}`, { data: document })
        : t.vault.request("DELETE", `secret/metadata/${key}`));
    if (one.store !== "fake") return;
    const others = (fakeData.get(one.id) ?? []).filter((item) => item.key !== key);
    fakeData.set(one.id, document ? [...others, { key, value: JSON.stringify(document) }] : others);
    await t.store(one.id, { fake: { data: fakeData.get(one.id) } });
  }

  function externalSecretOf(one, { data, dataFrom, template } = one) {
    const find = ({ name, path, ...rest }) => ({
      ...rest,
      name: { regexp: `${one.id}.*${name}` },
      path: path === undefined && one.store !== "vault" ? undefined : one.id + (path ?? ""),
    });
    return {
      secretStoreRef: { name: storeOf(one) },
      refreshPolicy: one.refreshPolicy,
      target: { ...one.policies, template },
      data: data.map((ref, index) => ({ secretKey: `d${index}`, remoteRef: { ...ref, key: keyOf(one, ref.key) } })),
      dataFrom: dataFrom.map(({ extract, find: query, rewrite }) =>
        extract ? { extract: { ...extract, key: keyOf(one, extract.key) }, rewrite } : { find: find(query), rewrite },
      ),
    };
  }

  function pushSecretOf(one, { data } = one) {
    const { dataTo, updatePolicy, deletionPolicy, template } = one;
    const storeRef = { name: storeOf(one) };
    const place = dataTo?.remoteKey
      ? { remoteKey: keyOf(one, "bundle") }
      : { rewrite: [{ regexp: { source: "^", target: keyOf(one, "") } }] };
    return {
      ...{
        secretStoreRefs: [storeRef],
        selector: { secret: { name: one.id } },
        updatePolicy,
        deletionPolicy,
        template,
      },
      data: data.map(({ secretKey, name, property }) => ({
        match: { secretKey, remoteRef: { remoteKey: keyOf(one, name), property } },
      })),
      dataTo: dataTo && [{ ...dataTo, storeRef, ...place }],
    };
  }

  const declared = new Map();
  function declare(one, changes = {}) {
    const now = { ...(declared.get(one.id) ?? one), ...changes };
    declared.set(one.id, now);
    return one.kind === "PushSecret"
      ? t.pushSecret(one.id, pushSecretOf(one, now))
      : t.externalSecret(one.id, externalSecretOf(one, now));
  }

  const shapeOf = (secret) =>
    secret && {
      type: secret.type,
      data: secret.data ?? {},
      labels: withoutOurs(secret.metadata.labels),
      annotations: withoutOurs(secret.metadata.annotations),
    };

  return {
    async prepare(one) {
      if (one.kind === "PushSecret") await Promise.all([t.secret(one.id, one.documents[0]), put(one, "one")]);
      else for (const [index, name] of ["one", "two"].entries()) await put(one, name, one.documents[index]);
      if (one.existing) await t.secret(one.id, { foreign: "x" });
    },
    async start(one) {
      await declare(one);
      // Only an ExternalSecret can show what was pushed to a fake store.
      const reader = {
        secretStoreRef: { name: one.id },
        refreshInterval: "1s",
        target: { deletionPolicy: "Delete" },
        dataFrom: [{ find: { name: { regexp: "." } } }],
      };
      if (one.kind === "PushSecret" && one.store === "fake") await t.externalSecret(`${one.id}-pushed`, reader);
    },
    async play(one, round) {
      const { data, dataFrom = [] } = declared.get(one.id);
      if (!(await t.get(one.kind, one.id))) return;
      const next = one.documents[(round + 1) % 3];
      await {
        change: () => (one.kind === "PushSecret" ? t.secret(one.id, next) : put(one, "one", next)),
        "remove one": () => put(one, "one"),
        "remove all": () => put(one, "one").then(() => put(one, "two")),
        "edit the Secret": () => unlessAbsent(t.patch("Secret", one.id, { stringData: { d0: "edited", added: "x" } })),
        "delete the Secret": () => unlessAbsent(t.remove("Secret", one.id)),
        "delete the source": () => unlessAbsent(t.remove("Secret", one.id)),
        "drop an entry": () =>
          data.length + dataFrom.length > 1 &&
          declare(one, data.length > 0 ? { data: data.slice(0, -1) } : { dataFrom: dataFrom.slice(1) }),
        "drop the template": () => declare(one, { template: undefined }),
        "delete the PushSecret": () => t.remove("PushSecret", one.id),
      }[one.events[round]]();
    },
    refresh: (one, round) =>
      unlessAbsent(t.patch(one.kind, one.id, { metadata: { annotations: { "force-sync": String(round) } } })),
    spec: (one) => (one.kind === "PushSecret" ? pushSecretOf : externalSecretOf)(one, declared.get(one.id)),

    /** For each case: its Ready condition, and the Secret or the remote secrets that it wrote. */
    async outcomes(cases) {
      const byName = async (kind, namespace = t.ns) =>
        new Map((await cluster.list(kind, namespace)).map((each) => [each.metadata.name, each]));
      const [secrets, remoteSecrets, pulls, pushes] = await Promise.all([
        byName("Secret"),
        byName("Secret", remote.ns),
        byName("ExternalSecret"),
        byName("PushSecret"),
      ]);
      const pushedBy = async (one, name) => {
        if (one.store === "kubernetes") return shapeOf(remoteSecrets.get(keyOf(one, name)));
        if (one.store === "fake") return textOf(secrets.get(`${one.id}-pushed`))?.[`${one.id}_${name}`];
        return (await unlessAbsent(t.vault.request("GET", `secret/data/${keyOf(one, name)}`)))?.data.data;
      };
      const outcomes = [];
      for (const one of cases) {
        const object = (one.kind === "PushSecret" ? pushes : pulls).get(one.id);
        const { status = object ? "Unknown" : "True", message } = conditionOf(object) ?? {};
        const written =
          one.kind === "PushSecret"
            ? await Promise.all(["one", "two", "bundle", "doc"].map((name) => pushedBy(one, name)))
            : shapeOf(secrets.get(one.id));
        const isCurrent =
          !object ||
          one.refreshPolicy === "CreatedOnce" ||
          object.status?.syncedResourceVersion === versionOf(object.metadata);
        const isBehind =
          object?.status === undefined ? declared.has(one.id) && object !== undefined : status === "True" && !isCurrent;
        outcomes.push({ status, message, written, isBehind });
      }
      return outcomes;
    },
  };
}
