import { expect, test } from "vitest";
import { lossActionFor } from "./loss.ts";

const here = { server: "https://vault", path: "secret/data/db", mount: "kv_1" };
const usual = { here, recorded: here, held: true, proven: "value", onLoss: "recreate" };
const rebuilt = { ...here, mount: "kv_0" };

test.for([
  ["it never existed", { recorded: undefined, held: false }, { action: "generate", lost: false }],
  ["it was deleted", {}, { action: "generate", lost: true }],
  ["the store was rebuilt", { recorded: rebuilt }, { action: "restore", value: "value" }],
  [
    "the store was rebuilt, and the value is not proven",
    { recorded: rebuilt, proven: undefined },
    { action: "report" },
  ],
  [
    "the server is another, with the same accessor",
    { recorded: { ...here, server: "https://vault namespace a" } },
    { action: "report" },
  ],
  ["the mount has moved", { recorded: { ...here, path: "kv/data/db" } }, { action: "report" }],
  ["the mount could not be read", { recorded: { ...here, mount: "" } }, { action: "report" }],
  ["there is no record", { recorded: undefined }, { action: "report" }],
  ["on-loss is report", { onLoss: "report" }, { action: "report" }],
  ["on-loss is report, and the store was rebuilt", { onLoss: "report", recorded: rebuilt }, { action: "report" }],
])("a value is absent and %s", ([, evidence, action]) =>
  expect(lossActionFor({ ...usual, ...evidence })).toMatchObject(action),
);
