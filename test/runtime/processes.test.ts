import { expect, test } from "vitest";
import { type Fault, overlaps } from "../soak/checker.ts";
import { seeded } from "../soak/random.ts";
import { sharedCluster, storeOf, waitFor } from "../support/cluster.ts";
import { fleet } from "../support/fleet.ts";
import { BRISK } from "../support/things.ts";

const cluster = sharedCluster();

/** A bridge, and the means to start workers. */
async function bridged() {
  const all = await fleet(cluster, BRISK);
  all.start("bridge");
  return {
    ...all,
    worker: (release = "one", runtime = {}) => all.start("worker", { release, runtime }),
  };
}

test("with three workers killed at random under load, no key runs twice at once and every object converges", async () => {
  const { journal, put, items, worker } = await bridged();
  const random = seeded("kills");
  const workers = [worker(), worker(), worker()];
  await Promise.all(workers.map(({ ready }) => ready));
  const faults: Fault[] = [];
  let loading = true;
  const load = (async () => {
    for (let n = 0; loading; n++) await put(`item-${random.below(40)}`, n, 50 + random.below(200));
  })();
  const pick = seeded("victims");
  for (let kills = 0; kills < 6; kills++) {
    const slot = pick.below(3);
    const { process: victim, exited } = workers[slot]!;
    await waitFor(() => journal().findLast(({ pid }) => pid === victim.pid)?.event === "start");
    faults.push({ what: "kill", pid: victim.pid, from: Date.now(), to: Date.now() });
    victim.kill("SIGKILL");
    await exited;
    workers[slot] = worker();
  }
  loading = false;
  await load;
  await waitFor(async () => (await items()).every(({ spec, status }) => status?.n === spec.n));
  const count = (event: string) => journal().filter((line) => line.event === event).length;
  expect(count("start")).toBeGreaterThan(count("end"));
  expect(overlaps(journal(), faults)).toEqual([]);
});

test("a key whose worker dies three times still converges", async () => {
  const { journal, put, items, worker } = await bridged();
  await put("unlucky", 1, 1500);
  for (let deaths = 1; deaths <= 3; deaths++) {
    const { process: victim } = worker("one", { lockDuration: "2s" });
    await waitFor(() => journal().some(({ pid }) => pid === victim.pid));
    victim.kill("SIGKILL");
  }
  worker();
  expect(await waitFor(async () => (await items())[0]?.status?.n)).toBe(1);
});

test("a worker frozen past its lock is aborted on thaw, and its write is refused", async () => {
  const { name, journal, put, items, worker } = await bridged();
  const frozen = worker();
  await put("a", 1, 2000);
  await waitFor(() => journal().length > 0);
  frozen.process.kill("SIGSTOP");
  await put("a", 2);
  worker();
  await waitFor(async () => (await items())[0]?.status?.n === 2);
  frozen.process.kill("SIGCONT");
  const ofFrozen = () => journal().filter(({ run }) => run === `${frozen.process.pid}.0`);
  await waitFor(() => ofFrozen().some(({ event }) => event === "end"));
  expect(ofFrozen().slice(1)).toMatchObject([
    { event: "refused" },
    { event: "end", aborted: true },
  ]);
  expect((await items())[0]?.status?.n).toBe(2);
  expect(await (await storeOf(cluster, name)).history.failingCount("item")).toBe(0);
});

test("on SIGTERM a worker finishes its run and exits with 0; once the old build has gone, the new one reaches every object", async () => {
  const { journal, put, items, worker } = await bridged();
  const old = worker("one", { shutdownGrace: "20s" });
  for (const item of ["a", "b", "c"]) await put(item, 1);
  await waitFor(async () => (await items()).every(({ status }) => status?.release === "one"));
  await put("slow", 1, 4000);
  await waitFor(() => journal().some(({ name }) => name === "slow"));
  const next = worker("two");
  old.process.kill("SIGTERM");
  expect(await old.exited).toBe(0);
  expect(
    journal()
      .filter(({ name, pid }) => name === "slow" && pid === old.process.pid)
      .map(({ event }) => event),
  ).toEqual(["start", "wrote", "end"]);
  await put("slow", 2);
  await next.ready;
  await waitFor(async () => (await items()).every(({ status }) => status?.release === "two"));
  expect(overlaps(journal(), [])).toEqual([]);
});
