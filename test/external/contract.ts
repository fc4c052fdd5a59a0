// What every provider must do.
import { expect, test } from "vitest";
import { pushTo, removeFrom } from "../../src/features/external/push/remote.ts";
import { Problem } from "../../src/problem.ts";
import { SharedObjects } from "../../src/remote/shared.ts";

export const source = { keys: [], labels: {}, annotations: {} };
const THEIRS = { password: "theirs" };

/** What a namespaced store is given, with no cluster. A reference's name is its value. */
export function connectionFor({
  shared = new SharedObjects(),
  retry = undefined,
  access = {},
  environment = {},
  onNamespace = undefined,
} = {}) {
  return {
    retry,
    access: {
      owner: { kind: "SecretStore", name: "contract" },
      get namespace() {
        onNamespace?.();
        return "shop";
      },
      trusted: false,
      secret: async (ref) => Buffer.from(ref.name),
      configMap: async (ref) => Buffer.from(ref.name),
      labelledSecret: async (ref) => new Map([[ref.key, Buffer.from(ref.name)]]),
      mayRead: () => true,
      certificates: async ({ caBundle }) => caBundle && Buffer.from(caBundle, "base64"),
      operatorIdentity() {
        throw new Problem("OperatorIdentity", "the store may not act as the operator.");
      },
      ...access,
    },
    environment: {
      share: (identity, make) => shared.share(identity, make),
      measure: (_provider, _call, request) => request(),
      allowedServers: [],
      timeoutMs: 30_000,
      isKeyMaterial: () => false,
      checkType: () => undefined,
      ...environment,
    },
  };
}

/**
 * - `open(options)` connects the provider, with those of `connectionFor`.
 * - `plant(key, values)` makes a secret as its owner would, without the provider.
 * - `page` is how many secrets a listing gives at once. `prefix` goes before every key, and `spell` makes one valid.
 * - `creates` is what the store can add without a race: "properties", "secrets" or nothing.
 * - `validates` says whether it can prove its credentials.
 * - `checkAndSet` says whether it can detect a race, or with "create" only one for a new secret.
 * - `binary` says whether it can hold any bytes, or with "whole" only as a secret's whole value.
 * - `holdsFields` is for a store whose items are lists of fields. Its `find` gives fields, and not items.
 * - `takesAnyReply` is for a store with no protocol of its own. It is asked to delete even what seems absent.
 * - `narrowsToNothing` is for a store where `extract` of an absent property gives no keys, as in External Secrets Operator.
 * - `foundAs(key, planted)` is the name that `find` gives a secret.
 * - `nameOf(field)` is the property by which a push names a top-level field, and `readNameOf` the same for a read.
 * - `extractsAll` is for a store whose `extract` ignores the property, as External Secrets Operator's does.
 * - `ignoresVersions`, `ignoresProperty` (in a push) and `readsWhole` (whichever property is named) are only for a
 *   store where External Secrets Operator does the same.
 */
export function underContract({
  open,
  plant,
  readOnly = false,
  prefix = "",
  spell = String,
  creates,
  page = 0,
  checkAndSet = true,
  binary,
  validates = true,
  holdsFields,
  narrowsToNothing,
  foundAs = String,
  ignoresVersions,
  ignoresProperty,
  readsWhole,
  takesAnyReply = false,
  nameOf = String,
  readNameOf = String,
  extractsAll,
}) {
  const entries = (values) =>
    Object.entries(values).map(([field, value]) => ({ property: nameOf(field), value: Buffer.from(value), source }));
  // A store that ignores the property is given the fields as one document.
  const pushes = (values) => entries(ignoresProperty ? { ignored: JSON.stringify(values) } : values);
  const keyOf = (key) => prefix + spell(key);
  /** Stands for the PushSecrets' status, where a store keeps no marks. */
  const pushed = new Set();
  const at = async (key, namespace = "shop") => ({
    provider: await open(),
    key: keyOf(key),
    options: undefined,
    namespace,
    owns: () => pushed.has(`${namespace} ${key}`),
    recording: (_pushes, write) => (pushed.add(`${namespace} ${key}`), write()),
  });
  const push = async (key, values, namespace?) => pushTo(await at(key, namespace), pushes(values), true);
  const remove = async (key, property?, namespace?) =>
    removeFrom(await at(key, namespace), property, async () => false);
  const read = async (key) => (await open()).read(keyOf(key), {});
  const valueOf = async (key, property) => {
    const secret = await read(key);
    return (readsWhole ? secret?.fields().get(property) : secret?.property(property))?.toString();
  };

  const AWKWARD = { password: 'π"<&>\n', "tls.crt": "dotted", empty: "" };
  async function expectToHold(key, values) {
    const secret = await read(key);
    for (const [field, value] of Object.entries(values)) {
      expect(secret.fields().get(field).toString()).toBe(value);
      if (readsWhole) expect(secret.property(field)).toEqual(secret.whole());
      else expect(secret.property(readNameOf(field)).toString()).toBe(value);
    }
    if (holdsFields) expect(secret.whole().toString()).toBe(values.password);
    else expect(JSON.parse(secret.whole())).toMatchObject(values);
    const extracted = extractsAll ? secret.fields() : narrowsToNothing ? new Map() : undefined;
    if (!readsWhole) expect([secret.property("absent"), secret.fields("absent")]).toEqual([undefined, extracted]);
  }

  test("validates, and says whether it can be pushed to", async () => {
    const provider = await open();
    expect([await provider.validate(), provider.open === undefined]).toEqual([validates, readOnly]);
  });

  test("reads a secret whole, by property and by field, and gives nothing for an absent one", async () => {
    await plant(keyOf("planted"), AWKWARD);
    await expectToHold("planted", AWKWARD);
    expect(await read("absent")).toBeUndefined();
  });

  test("a ClusterSecretStore reads without asking for which namespace, so that namespaces share the read", async () => {
    await plant(keyOf("shared"), THEIRS);
    let asked = false;
    const provider = await open({ access: { trusted: true }, onNamespace: () => (asked = true) });
    expect(await provider.read(keyOf("shared"), {})).toBeDefined();
    if (!provider.sharesNoReads) expect(asked).toBe(false);
  });

  test("does not give the value for a version that it lacks", async () => {
    await plant(keyOf("versioned"), THEIRS);
    const reading = (await open()).read(keyOf("versioned"), { version: "99" });
    const secret = await reading.catch(({ reason }) => void expect(reason).toMatch(/Unsupported|InvalidSpec/));
    expect(secret === undefined).toBe(!ignoresVersions);
  });

  test("finds what is wanted, past the first page", async ({ skip }) => {
    skip(!(await open()).find, "the store cannot list");
    const keys = Array.from({ length: page + 3 }, (_, index) => `listed-${index}`);
    const names = [];
    for (const key of keys) {
      const made = await plant(keyOf(key), holdsFields ? { [key]: key } : { key });
      names.push(holdsFields ? key : foundAs(keyOf(key), made));
    }
    const found = await (await open()).find({ name: {} }, (each) => names.slice(1).includes(each));
    expect([...found.keys()].sort()).toEqual(names.slice(1).sort());
    const value = found.get(names[2]).toString();
    expect(holdsFields ? value : JSON.parse(value).key).toBe("listed-2");
  });

  test("creates without a race, or says why it cannot", async () => {
    const key = keyOf("created");
    const looked = async () => {
      const provider = await open();
      await provider.read(key, {});
      return (property, value) => provider.creation.add(key, new Map([[property, value]]));
    };
    const { creation } = await open();
    if (!creates) return expect(creation.refused).toMatch(/\w+ \w+/);
    expect(await creation.origin(key)).toEqual({
      server: expect.stringMatching(/./),
      mount: expect.stringMatching(/./),
    });
    for (const property of creates === "properties" ? ["first", "second"] : ["first"]) {
      const [winner, loser] = [await looked(), await looked()];
      expect([await winner(property, "won"), await loser(property, "lost")]).toEqual([true, false]);
      expect([await valueOf("created", "first"), await valueOf("created", property)]).toEqual(["won", "won"]);
    }
    if (creation.replaces) {
      const [winner, loser] = [await looked(), await looked()];
      expect([await winner("first", "rotated"), await loser("first", "lost")]).toEqual([true, false]);
      expect([await valueOf("created", "first"), await valueOf("created", "second")]).toEqual(["rotated", "won"]);
    }
    if (creates === "secrets")
      await expect(async () => (await looked())("second", "x")).rejects.toThrow(/no check-and-set/);
  });

  if (readOnly) {
    test("refuses a push", () => expect(push("any", THEIRS)).rejects.toThrow(/the store is read-only/));
    return;
  }

  test("reads back what was pushed, and writes only a difference", async () => {
    expect([await push("round-trip", AWKWARD), await push("round-trip", AWKWARD)]).toEqual(["written", "unchanged"]);
    await expectToHold("round-trip", AWKWARD);
    expect(await remove("absent")).toBe(takesAnyReply);
  });

  if (ignoresProperty)
    test("writes and removes the whole secret, whichever property is named", async () => {
      await pushTo(await at("parts"), entries({ a: "1", b: "2" }), true);
      expect((await read("parts")).whole().toString()).toBe("2");
      expect([await remove("parts", "a"), await read("parts")]).toEqual([true, undefined]);
    });
  else
    test("keeps other properties, and the secret goes with the last", async () => {
      await push("parts", { a: "1", b: "2" });
      await push("parts", { b: "3" });
      expect(await remove("parts", "b")).toBe(true);
      expect([await valueOf("parts", "a"), await valueOf("parts", "b")]).toEqual(["1", undefined]);
      await remove("parts", "a");
      expect(await read("parts")).toBeUndefined();
    });

  test("holds bytes exactly, or refuses them", async () => {
    const bytes = Buffer.of(0xff, 0, 0xc3);
    const whole = [{ property: undefined, value: bytes, source }];
    const pushing = pushTo(await at("bytes"), binary === "whole" ? whole : entries({ value: bytes }), true);
    const held = (secret) => (ignoresProperty || binary === "whole" ? secret.whole() : secret.property("value"));
    if (binary) expect(held(await pushing.then(() => read("bytes")))).toEqual(bytes);
    else await expect(pushing).rejects.toThrow(/not UTF-8/);
  });

  test("leaves a stranger's secret, and another namespace's, alone", async () => {
    await plant(keyOf("stranger"), THEIRS);
    await push("neighbour", THEIRS, "other");
    for (const key of ["stranger", "neighbour"]) {
      await expect(push(key, { password: "mine" })).rejects.toMatchObject({ reason: "NotOwned" });
      expect([await remove(key), await remove(key, "password"), await valueOf(key, "password")]).toEqual([
        false,
        false,
        "theirs",
      ]);
    }
  });

  if (checkAndSet) {
    test("refuses a write that was prepared from an older state", async () => {
      const prepare = async (values) =>
        (await (await open()).open(keyOf("raced"), undefined)).put(pushes(values), { namespace: "shop" });
      for (const round of checkAndSet === "create" ? ["create"] : ["create", "update"]) {
        const [first, second] = [await prepare({ a: round }), await prepare({ b: round })];
        expect([await first(), await second()]).toEqual([true, false]);
        expect([await valueOf("raced", "a"), await valueOf("raced", "b")]).toEqual([round, undefined]);
      }
    });
  }

  test("gives one secret one identity", async () => {
    await Promise.all([push("one", { a: "1" }), push("two", { a: "1" })]);
    const identity = async (key) => (await (await open()).open(keyOf(key), undefined)).identity();
    expect(await identity("one")).toBe(await identity("one"));
    expect(await identity("one")).not.toBe(await identity("two"));
  });
}
