// The users of the random run. Each has a namespace, does things to it, and knows what must be true of it.
import { expect } from "vitest";
import { placeholder, source } from "../mirror/mirroring.ts";
import { reportsFailure, reportsSuccess, subjects } from "../promises/subject.ts";
import { base64Of, textOf } from "../support/index.ts";
import { createdInVault, generatedOnce, pair, passwordGenerator, plainSecret, pushSecret, TLS } from "./objects.ts";
import type { Rig } from "./rig.ts";

export const NAME = "db";

export interface Tenant {
  namespace: string;
  needsVault?: boolean;
  actions: Record<string, () => Promise<unknown>>;
  /** Throws unless the operator may store these values in the Secret. */
  mayWrite(values: Record<string, string>): void;
  /** Whether the operator may delete the Secret with no journal to bring it back. */
  mayDelete?(): boolean;
  /** Throws until all is as the user wants it. */
  verify(): Promise<void>;
}

type Maker = (rig: Rig, namespace: string, fresh: () => string) => Promise<Omit<Tenant, "namespace">>;

const read = async ({ cluster }, namespace) => cluster.get("Secret", namespace, NAME);

/** The Secret may be away just now, in the middle of a recreation. */
const edit = ({ cluster }, namespace, patch) =>
  cluster.patch("Secret", namespace, NAME, patch, "meddler").catch((error) => expect(error.status).toBe(404));

const declaring =
  (subject): Maker =>
  async (rig, namespace, fresh) => {
    const driver = rig.drivers.get(subject);
    const good = [];
    let [type, spoilt, removed] = ["Opaque", false, false];
    const declare = (values = pair(fresh())) => {
      good.push(values);
      spoilt = false;
      return driver.declare(namespace, NAME, { values, type });
    };
    await declare();
    /** Once the Secret is right again, nothing that the user did before excuses its loss. */
    const takeStock = async () => {
      const secret = await read(rig, namespace);
      const owner = subject.kind && (await rig.cluster.get(subject.kind, namespace, NAME));
      const owned = secret?.metadata.ownerReferences?.[0].uid === owner?.metadata?.uid;
      if (owned && textOf(secret)?.["tls.key"] === good.at(-1)["tls.key"]) removed = false;
    };
    let sourceWasDeleted = false;
    return {
      needsVault: subject.kind === "ExternalSecret",
      actions: {
        "change a value": () => declare(),
        "change the type"() {
          type = type === TLS ? "Opaque" : TLS;
          if (!subject.kind) sourceWasDeleted = removed = true;
          return declare();
        },
        async "declare something broken"() {
          await takeStock();
          spoilt = true;
          // A mirror's source is typed, and its type cannot change in place.
          if (subject.kind || type === "Opaque") await driver.spoil(namespace, NAME, fresh());
          else spoilt = false;
        },
        "delete the Secret": () => ((removed = true), rig.cluster.delete("Secret", namespace, NAME)),
        "edit the Secret": () => ((removed = true), edit(rig, namespace, { data: base64Of({ "tls.key": fresh() }) })),
        ...(subject.kind && {
          async "replace the object"() {
            removed = true;
            await rig.cluster.delete(subject.kind, namespace, NAME);
            await declare(good.at(-1));
          },
        }),
      },
      mayWrite: (values) => expect(good).toContainEqual(values),
      mayDelete: () => sourceWasDeleted,
      async verify() {
        const secret = await read(rig, namespace);
        if (spoilt) {
          if (!removed) expect(good, "the last good value is kept").toContainEqual(textOf(secret));
          return void (await reportsFailure(rig.cluster, subject, namespace, NAME, subject.spoilt));
        }
        expect([secret?.type, textOf(secret)]).toEqual([type, good.at(-1)]);
        const owner = await reportsSuccess(rig.cluster, subject, namespace, NAME);
        expect(secret.metadata.ownerReferences?.[0].uid).toBe(owner?.metadata.uid);
      },
    };
  };

/** Wants a Secret whose name a stranger has taken. */
const trespassing =
  (subject): Maker =>
  async (rig, namespace, fresh) => {
    const stranger = await rig.cluster.create(plainSecret(namespace, NAME, { theirs: fresh() }));
    const declare = () => rig.drivers.get(subject).declare(namespace, NAME, { values: pair(fresh()) });
    await declare();
    return {
      actions: { "ask for a stranger's Secret": declare },
      mayWrite: () => expect.unreachable("a stranger's Secret was written"),
      async verify() {
        expect(await read(rig, namespace)).toEqual(stranger);
        await reportsFailure(rig.cluster, subject, namespace, NAME, /already exists/);
      },
    };
  };

/** Applies its placeholder once, so only the journal can carry that through a recreation. */
const withPlaceholder: Maker = async (rig, namespace, fresh) => {
  const { cluster } = rig;
  const good = [];
  let type = TLS;
  const change = () => (good.push(pair(fresh())), cluster.apply(source(namespace, "source", good.at(-1), { type })));
  await change();
  await cluster.apply(placeholder(namespace, NAME, `${namespace}/source`, { labels: { theirs: "kept" } }), "flux");
  return {
    actions: {
      "change a source": change,
      async "change a source's type"() {
        type = type === TLS ? "Opaque" : TLS;
        await cluster.delete("Secret", namespace, "source");
        await change();
      },
    },
    mayWrite: (values) => expect(good).toContainEqual(values),
    async verify() {
      const secret = await read(rig, namespace);
      expect([secret?.type, textOf(secret), secret?.metadata.labels]).toEqual([type, good.at(-1), { theirs: "kept" }]);
    },
  };
};

function oneValueOnly() {
  const seen = new Set();
  return ({ password }) => expect(seen.add(password).size, "values generated").toBe(1);
}

const ready = (rig, kind, namespace) => reportsSuccess(rig.cluster, { kind }, namespace, NAME);

const creatingInVault: Maker = async (rig, namespace) => {
  const { cluster } = rig;
  const declare = () => cluster.apply(createdInVault(namespace, NAME));
  let declared = false;
  return {
    actions: {
      async "ask for a password in Vault"() {
        await cluster.delete("ExternalSecret", namespace, NAME);
        await declare();
        declared = true;
      },
    },
    mayWrite: oneValueOnly(),
    async verify() {
      if (!declared) return;
      await ready(rig, "ExternalSecret", namespace);
      const { data, metadata } = await rig.stored(`${namespace}/${NAME}`);
      expect([textOf(await read(rig, namespace)), metadata.version]).toEqual([data, 1]);
    },
  };
};

const generating: Maker = async (rig, namespace) => {
  await rig.cluster.apply(passwordGenerator(namespace));
  let type;
  return {
    actions: {
      "ask for a generated password, under another type"() {
        type = type === "Opaque" ? "kubernetes.io/basic-auth" : "Opaque";
        return rig.cluster.apply(generatedOnce(namespace, NAME, { template: { type } }));
      },
    },
    mayWrite: oneValueOnly(),
    async verify() {
      if (!type) return;
      await ready(rig, "ExternalSecret", namespace);
      expect((await read(rig, namespace))?.type).toBe(type);
    },
  };
};

const pushing: Maker = async (rig, namespace, fresh) => {
  let password;
  const change = () => rig.cluster.apply(plainSecret(namespace, NAME, { password: (password = fresh()) }));
  await change();
  await rig.cluster.apply(pushSecret(namespace, NAME));
  return {
    actions: { "change what is pushed": change },
    mayWrite: () => expect.unreachable("a PushSecret's source was written"),
    async verify() {
      await ready(rig, "PushSecret", namespace);
      expect((await rig.stored(`${namespace}/${NAME}`))?.data).toEqual({ password });
    },
  };
};

export const makers: Maker[] = [
  ...subjects.flatMap((subject) => [declaring(subject), declaring(subject)]),
  ...subjects.filter(({ optIn }) => optIn !== "always").map(trespassing),
  ...[withPlaceholder, creatingInVault, generating].flatMap((maker) => [maker, maker, maker]),
  pushing,
];
