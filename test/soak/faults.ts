import { setTimeout as sleep } from "node:timers/promises";
import { waitFor } from "../../cli/testing.ts";
import type { Fault } from "./checker.ts";
import type { seeded } from "./random.ts";
import { ROLES, type World } from "./world.ts";

type Random = ReturnType<typeof seeded>;

/** `begin` notes the fault, and returns the function that notes its end. */
type Injector = (
  world: World,
  random: Random,
  begin: (fault: Omit<Fault, "from" | "to">) => () => void,
) => Promise<void> | void;

/** Injectors that return without waiting let the next fault overlap theirs. */
const kill: Injector = ({ processes }, random, begin) => {
  const slot = random.below(ROLES.length);
  const victim = processes[slot]!.process;
  begin({ what: `kill a ${ROLES[slot]}`, pid: victim.pid })();
  victim.kill("SIGKILL");
};

const freeze: Injector = ({ processes }, random, begin) => {
  const slot = random.below(ROLES.length);
  const victim = processes[slot]!.process;
  const ms = random.pick([1000, 4000, 13_000]);
  const end = begin({
    what: `freeze a ${ROLES[slot]} for ${ms} ms`,
    pid: victim.pid,
    breaksLocks: true,
  });
  victim.kill("SIGSTOP");
  setTimeout(() => {
    victim.kill("SIGCONT");
    end();
  }, ms);
};

const cut: Injector = async ({ relays }, random, begin) => {
  const name = random.pick(["redis", "api", "admission"] as const);
  const silentMs = random.pick([0, 0, 1500]);
  const end = begin({
    what: `cut the connections to ${name}, after ${silentMs} ms of silence`,
    breaksLocks: name === "redis",
  });
  relays[name].silence();
  await sleep(silentMs);
  relays[name].restore();
  end();
};

const restartApiServer: Injector = async ({ cluster }, _random, begin) => {
  const { daemons, ready } = cluster.local!.controlPlane;
  const end = begin({ what: "restart the API server" });
  await daemons.apiServer.stop();
  await daemons.apiServer.start(ready);
  end();
};

const emptyRedis: Injector = async ({ redis, connect }, _random, begin) => {
  const end = begin({ what: "empty Redis", breaksLocks: true });
  const client = connect(redis.server);
  await client.flushall().finally(() => client.disconnect());
  end();
};

const restartRedis: Injector = async ({ redis, newValkey, relays }, _random, begin) => {
  const end = begin({ what: "restart Redis", breaksLocks: true });
  await redis.server.stop();
  redis.server = await newValkey();
  relays.redis.restore(redis.server.port);
  end();
};

const failOver: Injector = async ({ redis, newValkey, connect, relays }, _random, begin) => {
  const replica = await newValkey(`replicaof 127.0.0.1 ${redis.server.port}`);
  const client = connect(replica);
  await waitFor(async () => (await client.info("replication")).includes("master_link_status:up"));
  await client.replicaof("NO", "ONE").finally(() => client.disconnect());
  const end = begin({
    what: "fail Redis over to a replica that is a second behind",
    breaksLocks: true,
  });
  await sleep(1000);
  await redis.server.stop();
  redis.server = replica;
  relays.redis.restore(replica.port);
  end();
};

const WEIGHTS: [Injector, number][] = [
  [kill, 8],
  [freeze, 8],
  [cut, 8],
  [emptyRedis, 2],
  [restartRedis, 2],
  [failOver, 2],
  [restartApiServer, 1],
];

/** Injects a fault every few seconds until `until`, noting each in `log`, and waits for the last to end. */
export async function injectFaults(world: World, random: Random, until: number, log: Fault[]) {
  const choices = WEIGHTS.flatMap(([injector, weight]) => Array<Injector>(weight).fill(injector));
  while (Date.now() < until) {
    await sleep(1000 + random.below(3500));
    await random.pick(choices)(world, random, (begun) => {
      const fault = { ...begun, from: Date.now(), to: Infinity };
      log.push(fault);
      return () => void Object.assign(fault, { to: Date.now() });
    });
  }
  await waitFor(() => log.every(({ to }) => to < Infinity));
}
