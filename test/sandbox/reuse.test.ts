// Test files share API servers, so what one leaves behind must never reach the next.
import { readFile } from "node:fs/promises";
import { afterAll, expect, test } from "vitest";
import { Api } from "../../src/sandbox/api.ts";
import { readCrds } from "../support/index.ts";
import { ReusableApiServer } from "../support/reusable-api-server.ts";

const server = new ReusableApiServer();
afterAll(() => server.stop());

test("a reset removes objects and CRDs, undoes edits, and refuses a server with admission rules", async () => {
  const [sealed, edited, ...rest] = await readCrds("ours");
  await server.start([sealed, edited, rest[0]]);
  const api = new Api(server.access.admin);
  const held = { name: "left", finalizers: ["example.com/never"] };
  await api.create({ apiVersion: "v1", kind: "Namespace", metadata: held });
  await api.create({
    apiVersion: "bitnami.com/v1alpha1",
    kind: "SealedSecret",
    metadata: held,
    spec: { encryptedData: {} },
  });
  await api.patch("Namespace", "", "default", { metadata: { labels: { left: "behind" } } });
  await api.patch("CustomResourceDefinition", "", edited.metadata.name, { metadata: { labels: { left: "behind" } } });
  await api.delete("ClusterRole", "", "system:discovery");
  const operator = new Api({ ...server.access.admin, token: server.access.operatorToken });
  await operator.request("GET", "/api/v1/secrets");
  const { metadata } = await api.get("CustomResourceDefinition", "", sealed.metadata.name);
  const { metadata: replaced } = await api.get("CustomResourceDefinition", "", edited.metadata.name);

  expect(await server.reset([sealed, edited])).toBe(true);

  expect(await api.get("Namespace", "", "left")).toBeUndefined();
  expect(await api.list("SealedSecret")).toEqual([]);
  expect(await api.list("Namespace", "", { labelSelector: "left" })).toEqual([]);
  expect(await api.get("ClusterRole", "", "system:discovery")).toBeDefined();
  const crds = await api.list("CustomResourceDefinition");
  expect(crds.map((crd) => crd.metadata.name).sort()).toEqual([sealed, edited].map((crd) => crd.metadata.name).sort());
  expect(crds.map((crd) => crd.metadata.uid)).toContain(metadata.uid);
  expect(crds.map((crd) => crd.metadata.uid)).not.toContain(replaced.uid);
  expect(crds.filter((crd) => crd.metadata.labels?.left)).toEqual([]);
  expect(await readFile(server.access.auditLog, "utf8")).toBe("");

  await api.create({
    apiVersion: "admissionregistration.k8s.io/v1",
    kind: "ValidatingWebhookConfiguration",
    metadata: { name: "left" },
  });
  expect(await server.reset([])).toBe(false);
  for (const client of [api, operator]) client.close();
}, 120_000);
