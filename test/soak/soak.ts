import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { waitFor } from "../../cli/testing.ts";
import { type Fault, missedCleanups, overlaps, readJournal } from "./checker.ts";
import { injectFaults } from "./faults.ts";
import { seeded } from "./random.ts";
import { ROLES, startWorld, type World } from "./world.ts";

const namespace = "default";
const ITEMS = 60;
/** The longest that recovery may take once the faults have stopped. */
const SETTLE_MS = 90_000;

/** Creates, edits and deletes until told to stop. Some names recur and some never do. */
async function churn({ cluster: { client }, Item }: World, seed: number, going: () => boolean) {
  const random = seeded(`${seed} edits`);
  const generations = Array<number>(ITEMS).fill(0);
  let writes = 0;
  for (let n = 0; going(); n++) {
    const slot = random.below(ITEMS);
    const metadata = { namespace, name: `item-${slot}-${generations[slot]}` };
    const spec = { n, workMs: random.pick([0, 20, 20, 300, 1500]) };
    const [remove, rename] = [random.below(8) === 0, random.below(2) === 0];
    if (remove && rename) generations[slot]!++;
    // A refusal, as while the API server is down, changed nothing or is seen in the final list.
    await (remove ? client.delete(Item, metadata) : client.apply(Item, { metadata, spec })).then(
      () => writes++,
      () => {},
    );
    await sleep(40);
  }
  return writes;
}

/** What each process and Redis hold at rest. Records and failed jobs that are due to expire are not counted. */
async function footprint(world: World) {
  const urls = await world.ready();
  const processes = world.processes.map(async ({ process: child }, slot) => {
    const answer = once(child, "message");
    child.kill("SIGUSR2");
    const metrics = await (
      await fetch(`${urls[slot]}/metrics`, { headers: { connection: "close" } })
    ).text();
    return {
      heapMiB: (await answer)[0].heapBytes / 2 ** 20,
      sockets: Number(/^nodejs_active_resources\{type="TCPSocketWrap"\} (\d+)/m.exec(metrics)?.[1]),
    };
  });
  const redis = world.connect(world.redis.server);
  const keys = await redis.keys("*");
  const sizeOf = (part: string, read: (key: string) => Promise<number>) =>
    Promise.all(keys.filter((key) => key.includes(part)).map(read)).then((sizes) =>
      sizes.reduce((a, b) => a + b, 0),
    );
  const bounded = await sizeOf(":failed", (key) => redis.zcard(key));
  const entries =
    (
      await Promise.all(
        [":records:", ":running:", ":index:"].map((part) => sizeOf(part, (key) => redis.hlen(key))),
      )
    ).reduce((a, b) => a + b) - (await sizeOf(":expiry:", (key) => redis.zcard(key)));
  redis.disconnect();
  return { processes: await Promise.all(processes), redisKeys: keys.length - bounded, entries };
}

function leaks(before: Awaited<ReturnType<typeof footprint>>, after: typeof before) {
  const grown = after.processes.flatMap(({ heapMiB, sockets }, slot) => {
    const baseline = before.processes[slot]!;
    return [
      ...(heapMiB > baseline.heapMiB + 15
        ? [
            `a ${ROLES[slot]}'s heap went from ${baseline.heapMiB.toFixed(0)} to ${heapMiB.toFixed(0)} MiB`,
          ]
        : []),
      ...(sockets <= baseline.sockets + 4
        ? []
        : [`a ${ROLES[slot]}'s sockets went from ${baseline.sockets} to ${sockets}`]),
    ];
  });
  return [
    ...grown,
    ...(after.redisKeys > before.redisKeys + 15
      ? [`Redis went from ${before.redisKeys} to ${after.redisKeys} keys`]
      : []),
    ...(after.entries > before.entries
      ? [`Redis keeps ${after.entries} entries for objects that are gone`]
      : []),
  ];
}

/** Asks until there are no problems or the time is up, and returns those that remain. */
async function settle(problems: () => Promise<string[]>, timeoutMs: number) {
  let last: string[] = [];
  await waitFor(async () => (last = await problems()).length === 0, { timeoutMs }).catch(
    (error) => last.length > 0 || last.push(error.message),
  );
  return last;
}

export interface SoakOptions {
  seed: number;
  minutes: number;
  /** A name from `safeguards.mjs`. */
  without?: string;
  settleMs?: number;
}

export async function soak({ seed, minutes, without, settleMs = SETTLE_MS }: SoakOptions) {
  const world = await startWorld(
    without
      ? {
          SOAK_WITHOUT: without,
          NODE_OPTIONS: `--import=${new URL("safeguards.mjs", import.meta.url).href}`,
        }
      : {},
  );
  try {
    const { client } = world.cluster;
    const list = () => client.list(world.Item, { namespace });
    const baseline = await footprint(world);
    const faults: Fault[] = [];
    let going = true;
    const churning = churn(world, seed, () => going);
    await injectFaults(
      world,
      seeded(`${seed} faults`),
      Date.now() + minutes * 60_000,
      faults,
    ).finally(() => (going = false));
    const writes = await churning;

    const problems = await settle(async () => {
      const behind = (await list()).filter(
        ({ metadata, spec, status }) => metadata.deletionTimestamp ?? status?.n !== spec.n,
      );
      return behind.map(({ metadata }) => `${metadata.name} did not converge`);
    }, settleMs);
    for (const item of await list()) await client.delete(world.Item, item.metadata);
    problems.push(
      ...(await settle(
        async () => (await list()).map(({ metadata }) => `${metadata.name} was not released`),
        settleMs,
      )),
    );
    const lines = readJournal(world.journal);
    problems.push(...overlaps(lines, faults), ...missedCleanups(lines, new Set()));
    // An idle connection is closed after 30 s, so this is the slow one, and of no use once another check has failed.
    if (problems.length === 0)
      problems.push(
        ...(await settle(
          async () => sleep(1000).then(async () => leaks(baseline, await footprint(world))),
          settleMs,
        )),
      );
    const count = (event: string) => lines.filter((line) => line.event === event).length;
    return {
      faults,
      problems: [...problems, ...world.crashes],
      writes,
      runs: count("start"),
      refused: count("refused"),
    };
  } finally {
    await world.stop();
  }
}
