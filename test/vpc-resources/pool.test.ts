import fc from "fast-check";
import { expect, test } from "vitest";
import { interpret } from "../../controllers/vpc-resources/conditions.ts";
import { diagnose, Ec2Error } from "../../controllers/vpc-resources/failures.ts";
import {
  type NodeObject,
  type PodObject,
  waitingOf,
  windowsInstanceOf,
} from "../../controllers/vpc-resources/objects.ts";
import * as pool from "../../controllers/vpc-resources/pool.ts";
import { ONE } from "./fixtures.ts";

const COOL_MS = 30_000;

function poolOf(counts: Record<string, number>) {
  const states = Object.entries(counts).flatMap(([state, n]) => Array(n).fill(state));
  return Object.fromEntries(states.map((state, n) => [`10.0.0.${n}`, { state }])) as pool.Pool;
}

test.each([
  [{}, 0, 3, 3, 3],
  [{}, 5, 3, 3, 8],
  [{ used: 2, warm: 1 }, 0, 3, 3, 2],
  [{ used: 8 }, 0, 3, 3, 1],
  [{ used: 7, cooling: 2 }, 0, 3, 3, 0],
  [{ used: 7, releasing: 2 }, 1, 3, 3, 0],
  [{ pending: 3 }, 0, 3, 3, 0],
  [{ warm: 6 }, 0, 3, 3, -3],
  [{ used: 1, warm: 6 }, 0, 1, 5, -2],
  [{ used: 5 }, 0, 1, 5, 1],
])("%o with %i unserved, warm %i and minimum %i changes by %i", (counts, unserved, w, m, by) => {
  const targets = { warmTarget: w, minimumTarget: m, slots: 9 };
  expect(pool.shortage(poolOf(counts), unserved, targets)).toBe(by);
});

test("whatever happens, addresses are unique, rested and within the limit, and the pool settles", () => {
  const steps = fc.array(
    fc.tuple(fc.constantFrom("create", "create", "end", "run", "run", "crash", "flush"), fc.nat()),
    { maxLength: 80, size: "max" },
  );
  const sizes = fc.record({
    warmTarget: fc.integer({ min: 1, max: 6 }),
    minimumTarget: fc.nat(12),
    slots: fc.integer({ min: 1, max: 9 }),
  });
  const property = fc.property(steps, sizes, (script, targets) => {
    let [now, addresses, pods, listed] = [0, {} as pool.Pool, [] as pool.Holder[], [] as string[]];
    const freedAt = new Map<string | undefined, number>();
    const run = (crash = false) => {
      addresses = pool.settle(pool.observe(addresses, listed, now, COOL_MS), pods, now, COOL_MS);
      const waiting = pods.filter(({ address }) => !address);
      addresses = pool.reserve(
        addresses,
        waiting.map(({ uid }) => uid),
      );
      if (crash) return;
      for (const pod of waiting) {
        pod.address = pool.reservationOf(addresses, pod.uid);
        if (!pod.address) continue;
        expect(now - (freedAt.get(pod.address) ?? -Infinity)).toBeGreaterThanOrEqual(COOL_MS);
      }
      const change = pool.shortage(addresses, waiting.filter((it) => !it.address).length, targets);
      const released = pool.release(addresses, Math.max(0, -change), now);
      const free = Array.from({ length: 99 }, (_, n) => `10.0.0.${n}`).filter(
        (address) => !listed.includes(address),
      );
      const added = free.slice(0, Math.max(0, change));
      listed = [...listed.filter((address) => !released.leaving.includes(address)), ...added];
      addresses = pool.expectUnassigned(released.addresses, released.leaving, now);
      addresses = pool.expectAssigned(addresses, listed, now);
      const held = pods.flatMap(({ address }) => address ?? []);
      expect(new Set(held).size).toBe(held.length);
      expect(held.filter((address) => !listed.includes(address))).toEqual([]);
      expect(listed.length).toBeLessThanOrEqual(targets.slots);
    };
    for (const [index, [step, n]] of script.entries()) {
      now += n % 20_000;
      if (step === "create") pods.push({ uid: `pod-${index}` });
      else if (step === "end") freedAt.set(pods.splice(n % pods.length, 1)[0]?.address, now);
      else if (step === "flush") addresses = {};
      else run(step === "crash");
    }
    for (let round = 0; round < 5; round++, now += COOL_MS) run();
    const { warmTarget, minimumTarget, slots } = targets;
    expect(pods.filter(({ address }) => address).length).toBe(Math.min(pods.length, slots));
    expect(listed.length).toBe(Math.min(slots, Math.max(pods.length + warmTarget, minimumTarget)));
    expect(pool.deadlines(addresses, now, false)).toEqual([]);
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});

test("an address of unknown history turns warm only when EC2 lists it after its rest", () => {
  const found = pool.observe({}, ["10.0.0.1"], 0, COOL_MS);
  expect(pool.settle(found, [], COOL_MS, COOL_MS)).toEqual(found);
  expect([COOL_MS - 1, COOL_MS].map((at) => pool.awaitsListing(found, at))).toEqual([false, true]);
  expect(pool.observe(found, [], COOL_MS, COOL_MS)).toEqual({});
});

test("a pending address that never shows is forgotten after a minute", () => {
  const pending = pool.expectAssigned({}, ["10.0.0.1"], 0);
  expect([59_999, 60_000].map((at) => pool.observe(pending, [], at, 0))).toEqual([pending, {}]);
});

test.each([
  [{}, 3, 3, 0],
  [{ "warm-ip-target": "5", "windows-warm-ip-target": "7" }, 5, 0, 0],
  [{ "windows-minimum-ip-target": "8" }, 1, 8, 0],
  [{ "warm-ip-target": "0", "minimum-ip-target": "4" }, 1, 4, 0],
  [{ "warm-ip-target": "-1", "minimum-ip-target": "-9" }, 3, 3, 0],
  [{ "warm-ip-target": "1.5", "minimum-ip-target": "" }, 3, 3, 2],
  [{ "warm-ip-target": "many", "windows-warm-ip-target": "2" }, 2, 0, 1],
])("%o gives the targets %i and %i", (data, warmTarget, minimumTarget, warned) => {
  const { conditions, warnings } = interpret(false, data);
  expect(conditions).toMatchObject({ warmTarget, minimumTarget });
  expect(warnings).toHaveLength(warned);
});

test("IPAM is on for six spellings, and never beside the old controller", () => {
  const on = (old: boolean) => (value: string) =>
    interpret(old, { "enable-windows-ipam": value }).conditions.ipamEnabled;
  const yes = ["true", "True", "TRUE", "t", "T", "1"];
  expect([...yes, "yes", "tRue", " true", "0", ""].filter(on(false))).toEqual(yes);
  expect(yes.filter(on(true))).toEqual([]);
});

test.each([
  [{ "kubernetes.io/os": "windows" }, "aws:///a/i-1", "i-1"],
  [{ "beta.kubernetes.io/os": "windows" }, "aws:///a/i-1", "i-1"],
  [{ "kubernetes.io/os": "linux", "beta.kubernetes.io/os": "windows" }, "aws:///a/i-1", undefined],
  [{ "kubernetes.io/os": "windows", "eks.amazonaws.com/compute-type": "auto" }, "i-1", undefined],
  [{ "kubernetes.io/os": "windows" }, "aws:///a/fargate-1", undefined],
  [{ "kubernetes.io/os": "windows" }, undefined, undefined],
])("a node with %o and %s is the instance %s", (labels, providerID, id) => {
  const node = { metadata: { labels }, spec: { providerID } };
  expect(windowsInstanceOf(node as unknown as NodeObject)).toBe(id);
});

test("pods wait oldest first, unless they are terminating", () => {
  const pods = [{ creationTimestamp: "3" }, { creationTimestamp: "2" }, { deletionTimestamp: "1" }];
  const spec = { containers: [{}, { resources: { requests: ONE } }] };
  const waiting = waitingOf(pods.map((metadata) => ({ metadata, spec })) as PodObject[]);
  expect(waiting.map(({ metadata }) => metadata.creationTimestamp)).toEqual(["2", "3"]);
});

test.each([
  ["RequestLimitExceeded", 1, 800, 1000],
  ["Timeout", 20, 48_000, 60_000],
  ["InvalidParameterValue", 1, 120_000, 120_000],
  ["AuthFailure", 1, 300_000, 300_000],
  ["InvalidInstanceType", 1, 1_800_000, 1_800_000],
])("%s, as failure %i, waits %i to %i ms", (code, failures, least, most) => {
  const error = new Ec2Error("AssignPrivateIpAddresses", code, "no");
  const { until } = diagnose(error, failures, "subnet-1", 0).trouble;
  expect(until).toBeGreaterThanOrEqual(least);
  expect(until).toBeLessThanOrEqual(most);
});
