// As in crashes.test.ts, for the flows of a leased credential. Here a login and a request for a credential are writes too.
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ledgerName } from "../../src/features/external/leases/ledger.ts";
import { entry } from "../external/world.ts";
import { connectVault, database, mirroredTo, RENEWING, REVOKING, S } from "../rotation/database.ts";
import { eventually, secretWith, startApiProxy, startCluster, startOperator, startProxy } from "../support/index.ts";
import { startPostgres } from "../support/postgres.ts";
import { changesState, HOME } from "./rig.ts";

const BOTH = { ...REVOKING, ...RENEWING };
const PATIENT = { timeout: 120_000 };
const ask = (t) => t.annotate({ [`${S}rotate`]: "now" });

/** The database has the Secret's user and no other, and nothing is owed. */
async function isSettled(t) {
  expect(await t.users()).toEqual([await t.user()]);
  expect((await t.ledger()).credentials).toHaveLength(1);
  expect(await t.annotations()).not.toHaveProperty([`${S}unrevoked`]);
}

async function isReplaced(t, first) {
  expect(await t.user()).not.toBe(first.username);
  await isSettled(t);
}

/** `isDone` asserts the end, and may play the user's part in reaching it. */
const flows = [
  { name: "a first credential", act: (t) => t.apply(BOTH), isDone: isSettled },
  {
    name: "a rotation while a Pod has the old credential from a mirror",
    async arrange(t) {
      t.other = await t.cluster.namespace({ name: `${t.ns}-other` });
      const first = await t.declare({ ...BOTH, ...mirroredTo(t.other) });
      await secretWith(t.cluster, t.other, "db", first);
      await eventually(async () => expect((await t.ledger()).credentials[0].mirrors).toHaveLength(1));
      await t.pod("old", { namespace: t.other });
      return first;
    },
    act: ask,
    async isDone(t, first) {
      if (await t.cluster.get("v1/Pod", t.other, "old")) {
        if (!(await t.users()).includes(first.username)) t.wasRevokedInUse = true;
        expect((await t.ledger()).credentials[0].mirrors[0].movedAt).toBeDefined();
        await t.endPod("old", t.other);
      }
      await isReplaced(t, first);
    },
  },
  {
    name: "a renewal",
    arrange: (t) => t.declare(BOTH),
    /** Moves the recorded end, as the passing of 25 minutes would. */
    async act(t) {
      const ledger = await t.ledger();
      ledger.credentials[0].lease.credential.ends -= 25 * 60_000;
      const data = { "leases.json.gz": gzipSync(JSON.stringify(ledger)).toString("base64") };
      t.actedAt = Date.now();
      await t.cluster.patch("Secret", HOME, ledgerName(`${t.ns}/db`), { data });
    },
    async isDone(t, first) {
      const { ends } = (await t.ledger()).credentials[0].lease.credential;
      expect(ends).toBeGreaterThanOrEqual(t.actedAt + 3600_000);
      expect(Date.parse((await t.annotations())[`${S}expires`])).toBe(ends - (ends % 1000));
      expect(await t.data("db")).toEqual(first);
      await isSettled(t);
    },
  },
  {
    name: "a lease that someone else revoked",
    arrange: (t) => t.declare(BOTH),
    act: (t) => t.vault.request("PUT", `sys/leases/revoke-prefix/database/creds/${t.ns}`, {}),
    isDone: isReplaced,
  },
  {
    name: "a deletion",
    arrange: (t) => t.declare(BOTH),
    act: (t) => t.remove("ExternalSecret", "db"),
    isDone: async (t) => expect([await t.users(), await t.ledger()]).toEqual([[], undefined]),
  },
  {
    name: "a rotation of a created value",
    async arrange(t) {
      await t.vaultStore("vault", { server: t.server });
      return t.declare({ [`${S}create`]: "true" }, { dataFrom: undefined, data: [entry("password", t.key())] });
    },
    act: ask,
    async isDone(t, first) {
      expect(await t.data("db")).not.toEqual(first);
      expect(await t.stored("app")).toMatchObject({ data: await t.data("db"), metadata: { version: 2 } });
    },
  },
];

const world = {};
let proxies = [];
/** Each scene lets `limit` of its writes through, and counts them. */
let gated = [];
let made = 0;

function admit(scene, more = {}) {
  if (!scene) return more;
  if (scene.begun >= scene.limit) return { status: 503 };
  scene.begun++;
  return { ...more, after: (status) => (status < 300 ? scene.landed++ : scene.begun--) };
}

async function play(copies) {
  const scenes = [];
  for (let at = 0; at < copies.length; at += 8)
    scenes.push(
      ...(await Promise.all(
        copies.slice(at, at + 8).map(async (copy) => {
          // A request to Vault names no namespace, so each scene has a path of its own at the proxy.
          const prefix = `/scene-${++made}`;
          const server = proxies[0].url + prefix;
          const t = Object.assign(await database(world, { server }), { server });
          const first = await copy.flow.arrange?.(t);
          await eventually(async () => (await t.ledger())?.credentials[0].digests.length !== 0);
          return { limit: Infinity, ...copy, t, prefix, first, begun: 0, landed: 0 };
        }),
      )),
    );
  gated = scenes;
  await Promise.all(scenes.map(({ flow, t }) => flow.act(t)));
  return scenes;
}

const finish = ({ flow, t, first }) => eventually(() => flow.isDone(t, first), PATIENT);

let killed;
beforeAll(async () => {
  [world.cluster, world.postgres] = await Promise.all([
    startCluster({ vault: true, workloads: true }),
    startPostgres(),
  ]);
  const { cluster, postgres } = world;
  await connectVault(cluster, postgres);
  proxies = [await startProxy(cluster.vault.url), await startApiProxy(cluster)];
  proxies[0].interfere = ({ url }) => {
    const [, prefix, path] = /^(\/[^/]+)(.*)$/.exec(url);
    const scene = /lookup|\/sys\/internal|\/secret\/metadata/.test(path)
      ? undefined
      : gated.find((each) => each.prefix === prefix);
    return admit(scene, { divert: cluster.vault.url + path });
  };
  proxies[1].interfere = (request) => {
    const text = request.url + request.body.toString();
    const isAbout = ({ t }) => text.includes(t.ns) || text.includes(ledgerName(`${t.ns}/db`));
    return admit(changesState(request) && gated.find(isAbout));
  };
  const args = ["--features=external,mirror", "--lease-check-interval=3s"];
  const operator = await startOperator(cluster, { kubeconfig: proxies[1].kubeconfig, args });

  const undisturbed = await play(flows.map((flow) => ({ flow })));
  await Promise.all(undisturbed.map(finish));
  killed = await play(
    undisturbed.flatMap(({ flow, landed }) =>
      Array.from({ length: landed }, (_, index) => ({ flow, limit: index + 1 })),
    ),
  );
  // A copy may need a write less, where two changes are seen together.
  await Promise.all(
    killed.map((scene) =>
      eventually(() => scene.landed >= scene.limit || scene.flow.isDone(scene.t, scene.first), PATIENT),
    ),
  );
  await operator.stop("SIGKILL");
  gated = [];
  await operator.restart();
  console.info(`${killed.length} crash points in ${flows.length} flows of a rotation`);
}, 480_000);
afterAll(async () => {
  await Promise.all([world.cluster?.stop(), world.postgres?.stop()]);
  for (const proxy of proxies) proxy.stop();
});

test.concurrent.for(flows)(
  "killed after each single write, $name ends as it does undisturbed",
  { timeout: 2 * PATIENT.timeout },
  async (flow) => {
    const scenes = killed.filter((scene) => scene.flow === flow);
    expect(scenes.length).toBeGreaterThan(2);
    for (const scene of scenes) {
      await finish(scene).catch((error) => expect.fail(`after write ${scene.limit}: ${error.message}`));
      expect(scene.t.wasRevokedInUse, `after write ${scene.limit}`).toBeUndefined();
    }
  },
);
