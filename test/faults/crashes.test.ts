// Each flow is played once undisturbed, and once more for each write that it made, in a namespace of its own. The
// proxies let that many of its writes through and no more, so one SIGKILL leaves every copy at a different point.
import { X509Certificate } from "node:crypto";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { certificateOf, KEY_LABEL } from "../sealed/sealing.ts";
import { eventually, idle, textOf } from "../support/index.ts";
import { flows, NAME } from "./flows.ts";
import { changesState, HOME, journalOf, journals, startRig } from "./rig.ts";

let rig, operator;
let gates = [];

/** Counts the writes that mention one of these names, and stops those past the limit. */
function gate(names, limit = Infinity) {
  const made = { names, limit, begun: 0, landed: 0 };
  gates.push(made);
  return made;
}

function interfere(request) {
  const text = request.url + request.body.toString();
  const found = changesState(request) && gates.find(({ names }) => names.some((name) => text.includes(name)));
  if (!found) return undefined;
  if (found.begun >= found.limit) return { status: 503 };
  found.begun++;
  return { after: (status) => (status < 300 ? found.landed++ : found.begun--) };
}

async function crash() {
  await operator.stop("SIGKILL");
  gates = [];
  await operator.restart();
}

beforeAll(async () => {
  rig = await startRig();
  [{ operator }] = rig.replicas;
  for (const proxy of rig.proxies) proxy.interfere = interfere;
  // Otherwise the collector would race with re-adoption, and either end would be right.
  rig.cluster.collector.hold();
});
afterAll(() => rig?.stop());

/** All that a user could see of a scene, less what differs from run to run: times, UIDs, MACs and random values. */
async function endState({ flow, namespace, before }) {
  const random = await flow.finished(rig, namespace);
  const { metadata, ...secret } = (await rig.cluster.get("Secret", namespace, NAME)) ?? {};
  const owner = flow.kind && (await rig.cluster.get(flow.kind, namespace, NAME));
  const remote = await rig.stored(`${namespace}/${NAME}`);
  const state = {
    type: secret.type,
    data: textOf(secret),
    sameUid: metadata.uid === before?.metadata.uid,
    labels: Object.keys(metadata.labels ?? {}),
    annotations: Object.keys(metadata.annotations ?? {}),
    ownedByLiveObject: metadata.ownerReferences?.map(({ uid }) => uid === owner?.metadata.uid),
    managers: metadata.managedFields.map(({ manager, operation }) => `${manager} ${operation}`).sort(),
    finalizers: owner?.metadata.finalizers,
    statusFields: Object.keys(owner?.status ?? {}),
    conditions: owner?.status.conditions?.map(({ type, status, reason }) => [type, status, reason]),
    vault: remote && [remote.data, remote.metadata.version, remote.metadata.custom_metadata],
  };
  const text = JSON.stringify(state).replaceAll(namespace, "NAMESPACE");
  return JSON.parse(random ? text.replaceAll(random, "RANDOM") : text);
}

async function play(copies) {
  const scenes = await Promise.all(
    copies.map(async (copy) => {
      const namespace = await rig.cluster.namespace();
      await copy.flow.arrange?.(rig, namespace);
      return { ...copy, namespace, before: await rig.cluster.get("Secret", namespace, NAME) };
    }),
  );
  await idle(operator);
  for (const scene of scenes) scene.gate = gate([scene.namespace, journalOf(scene.namespace, NAME)], scene.limit);
  await Promise.all(scenes.map(({ flow, namespace }) => flow.act(rig, namespace)));
  return scenes;
}

async function settle(scenes) {
  await Promise.allSettled(scenes.map(({ flow, namespace }) => flow.finished(rig, namespace)));
  await idle(operator);
}

describe("killed after each single write", () => {
  let undisturbed, killed;
  beforeAll(async () => {
    undisturbed = await play(flows.map((flow) => ({ flow })));
    await settle(undisturbed);
    for (const scene of undisturbed) scene.expected = await endState(scene);

    killed = await play(
      undisturbed.flatMap(({ flow, gate, expected }) =>
        Array.from({ length: gate.landed }, (_, index) => ({ flow, expected, limit: index + 1 })),
      ),
    );
    await eventually(() => {
      const behind = killed.filter(({ gate }) => gate.landed < gate.limit);
      expect(behind.map(({ flow, limit }) => `${flow.name}: write ${limit}`)).toEqual([]);
    });
    await crash();
    await settle(killed);
    console.info(`${killed.length} crash points in ${flows.length} flows`);
  }, 240_000);

  test.concurrent.each(flows)("$name ends as it does undisturbed", async (flow) => {
    const scenes = killed.filter((scene) => scene.flow === flow);
    expect(scenes).not.toEqual([]);
    for (const scene of scenes) expect(await endState(scene), `after write ${scene.limit}`).toEqual(scene.expected);
  });

  test("no journal is left", async () => expect(await journals(rig.cluster)).toEqual([]));
});

test("killed after each write of a key's renewal, it has made one key, and publishes it", async () => {
  const { cluster } = rig;
  const keys = () => cluster.list("Secret", HOME, { labelSelector: KEY_LABEL });
  const serial = (pem) => new X509Certificate(pem).serialNumber;

  async function renew(limit) {
    const before = new Set((await keys()).map(({ metadata }) => metadata.name));
    // A certificate's time is in whole seconds, and the newest key is the one that seals.
    const second = Math.floor(Date.now() / 1000);
    await eventually(() => Date.now() >= (second + 1) * 1000);
    const writes = gate([`/namespaces/${HOME}/`], limit);
    process.kill(operator.pid, "SIGUSR1");
    if (limit) {
      await eventually(() => writes.landed === limit);
      await crash();
    }
    const made = async () => (await keys()).filter(({ metadata }) => !before.has(metadata.name));
    await eventually(async () => {
      const newest = serial(textOf((await made())[0])["tls.crt"]);
      const published = (await cluster.list("ConfigMap", HOME)).find(({ data }) => data?.["cert.pem"]);
      expect([await certificateOf(operator), published.data["cert.pem"]].map(serial)).toEqual([newest, newest]);
    });
    await idle(operator);
    expect(await made()).toHaveLength(1);
    gates = [];
    return writes.landed;
  }

  const writes = await renew();
  expect(writes).toBe(2);
  for (let limit = 1; limit <= writes; limit++) await renew(limit);
});
