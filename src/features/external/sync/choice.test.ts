import { expect, test } from "vitest";
import { choose } from "./choice.ts";

const records = {
  "new inputs": { recorded: true, intact: true, sameInputs: false },
  edited: { recorded: true, intact: false, sameInputs: true },
  "key lost": { recorded: true, intact: false, sameInputs: false },
  none: { recorded: false, intact: false, sameInputs: false },
};

test.each([
  ["new inputs", {}, "fetch"],
  ["new inputs", { frozen: true }, "keep"],
  ["new inputs", { frozen: true, due: true }, "fetch"],
  ["new inputs", { policy: "once" }, "carryOver"],
  ["new inputs", { immutable: true, due: true }, "carryOver"],
  ["edited", { dataUnchanged: false, frozen: true }, "fetch"],
  ["edited", { dataUnchanged: false, policy: "once" }, "fetch"],
  ["edited", { dataUnchanged: false, policy: "once", orphan: true }, "keep"],
  ["edited", { dataUnchanged: false, policy: "once", orphan: true, tracked: true }, "carryOver"],
  ["edited", {}, "fetch"],
  ["edited", { frozen: true }, "repairMetadata"],
  ["edited", { policy: "onChange" }, "repairMetadata"],
  ["key lost", {}, "carryOver"],
  ["key lost", { dataUnchanged: false, orphan: true }, "fetch"],
  ["none", {}, "carryOver"],
  ["none", { due: true }, "fetch"],
  ["none", { dataUnchanged: false }, "fetch"],
  ["none", { dataUnchanged: false, orphan: true }, "carryOver"],
])("record: %s, with %j: %s", (record, facts, choice) => {
  expect(choose({ policy: "periodic", dataUnchanged: true, record: records[record], ...facts })).toBe(choice);
});
