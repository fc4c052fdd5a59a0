import { badPorts } from "undici/lib/web/fetch/constants.js";
import { expect, test } from "vitest";
import { FIRST_PORT, freePort } from "./ports.ts";

test("no server gets a port that fetch refuses", async () => {
  expect(badPorts).toContain("10080");
  expect(badPorts.filter((port) => Number(port) >= FIRST_PORT)).toEqual([]);
  expect(await freePort()).toBeGreaterThanOrEqual(FIRST_PORT);
});
