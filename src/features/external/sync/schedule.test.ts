import { expect, test } from "vitest";
import { jittered, nextAllowed, renewalTime, scheduleOf } from "./schedule.ts";
import { dataHash, fieldManagerOf, hasValidHash, versionOf } from "./upstream.ts";

const HOUR = 3600_000;
const at = (time) => Date.parse(`2026-03-02T${time}:00Z`);
const metadata = { name: "app", generation: 1, uid: "00000000-" };
const synced = (more = {}) => ({
  metadata: { ...metadata, ...more },
  status: { refreshTime: "2026-03-02T10:00:00Z", syncedResourceVersion: versionOf(metadata) },
});

test("the hashes are External Secrets Operator's", () => {
  const data = new Map([
    ["foo", Buffer.from("value1")],
    ["bar", Buffer.from("value2")],
  ]);
  expect(dataHash(data)).toBe("1bed8bcbcb4547ffe19a19cd47d9078e84aa6598266d86b99f992d64");
  expect(versionOf(metadata)).toBe("1-f47fe3c0b255b6dd8047cdffa772587bb829efe7a1cb70febeda2eb2");
  expect(fieldManagerOf("x".repeat(27))).toMatch(/\/x{27}$/);
  expect(fieldManagerOf("x".repeat(28))).toMatch(/\/sha3\/\w{56}$/);
  // The MD5 that an older release wrote for this data.
  const older = new Map([["targetProperty", Buffer.from("someValue")]]);
  expect(
    hasValidHash({
      data: older,
      metadata: { annotations: { "reconcile.external-secrets.io/data-hash": "9d30b95ca81e156f9454b5ef3bfcc6ee" } },
    }),
  ).toBe(true);
});

test.for([
  [{}, {}, "10:59", undefined],
  [{}, {}, "11:00", "interval"],
  [{}, {}, "09:00", "interval"],
  [{}, { generation: 2 }, "10:01", "edit"],
  [{ refreshPolicy: "OnChange" }, {}, "23:00", undefined],
  [{ refreshPolicy: "OnChange" }, { labels: { a: "b" } }, "10:01", "edit"],
  [{ refreshPolicy: "CreatedOnce" }, { generation: 2 }, "23:00", undefined],
  [{ refreshInterval: "0s" }, { generation: 2 }, "23:00", undefined],
])("%o with %o, synced at 10:00, is at %s due for: %s", ([timing, edit, now, due]) => {
  expect(scheduleOf(synced(edit), { refreshInterval: "1h", ...timing }, at(now)).due).toBe(due);
});

test("jitter spreads objects over a tenth of the interval, and a minute at most", () => {
  const of = (uid, interval) => Math.round(jittered(interval, { metadata: { uid } }) - interval);
  expect([of("00000000", HOUR), of("80000000", HOUR), of("ffffffff", HOUR), of("ffffffff", 10_000)]).toEqual([
    0, 30_000, 60_000, 1000,
  ]);
});

test.for([
  ["allow", "08:00", "09:00"],
  ["allow", "09:00", "09:00"],
  ["allow", "10:59", "10:59"],
  ["deny", "08:00", "08:00"],
  ["deny", "09:30", "11:00"],
  ["deny", "11:00", "11:00"],
])("with a window to %s from 09:00 to 11:00, a refresh at %s happens at %s", ([kind, now, next]) => {
  expect(nextAllowed({ kind, windows: [{ schedule: "0 9 * * mon-fri", duration: "2h" }] }, at(now))).toBe(at(next));
});

test("credentials are replaced with a third of their life left, and never in a spin", () => {
  expect([renewalTime(12 * HOUR, 0), renewalTime(100, 0), renewalTime(-HOUR, 0)]).toEqual([8 * HOUR, 2000, 300_000]);
});

test("a window may start at a step from a number, and an @every window is open always or never", () => {
  const noon = Date.parse("2030-01-01T12:00:00Z");
  const allowed = (schedule, duration) => nextAllowed({ kind: "allow", windows: [{ schedule, duration }] }, noon);
  expect(allowed("5/15 * * * *", "1m")).toBe(noon + 5 * 60_000);
  expect([allowed("@every 1h", "1h"), allowed("@every 1h", "59m")]).toEqual([noon, Infinity]);
});
