import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ROOT } from "../support/index.ts";
import { breakages } from "./breakages.js";

test.each(breakages)("the sabotage of promise $promise still fits the source", ({ file, from }) => {
  expect(readFileSync(ROOT + file, "utf8").split(from)).toHaveLength(2);
});
