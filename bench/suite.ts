import { apiFor } from "../cli/cluster/control-plane.ts";
import type { TestCluster } from "../cli/testing.ts";
import { clusterIdentity } from "../kube/access.ts";
import { mapConcurrently } from "../operator/index.ts";
import { prefixFor } from "../queue/keys.ts";
import { Store } from "../queue/store.ts";
import type { Row } from "./report.ts";

export interface Bench {
  /** A cluster of this suite's own, started on first use and stopped for it afterwards. */
  cluster(this: void): Promise<TestCluster>;
  /** How many samples to take of each contender. */
  rounds: number;
  /** Runs when the suite is over, whatever happened. */
  defer(this: void, cleanup: () => unknown): void;
}

/** An operator's own view of Redis, until the suite is over. */
export async function storeOf(
  bench: Bench,
  { address }: TestCluster,
  operator: string,
): Promise<Store> {
  const api = apiFor(address);
  const identity = await clusterIdentity(api).finally(() => api.close());
  const store = new Store({ url: address.redisUrl }, prefixFor(operator, identity));
  bench.defer(() => store.close());
  await store.ready(5000);
  return store;
}

export type Suite = (bench: Bench) => Promise<Row[]>;

/** Measures the contenders in turn, round after round, so that drift in the machine hits all alike. */
export async function interleave<T>(
  rounds: number,
  contenders: Record<string, () => Promise<T>>,
): Promise<Record<string, T[]>> {
  const samples = Object.fromEntries(
    Object.keys(contenders).map((name): [string, T[]] => [name, []]),
  );
  for (let round = 0; round < rounds; round++) {
    for (const [name, measure] of Object.entries(contenders)) samples[name]?.push(await measure());
  }
  return samples;
}

/** One figure out of each sample. */
export function pluck<T>(
  samples: Record<string, T[]>,
  pick: (sample: T) => number,
): Row["samples"] {
  return Object.fromEntries(
    Object.entries(samples).map(([name, values]) => [name, values.map(pick)]),
  );
}

/** Calls `step` for each index from `first` up to `end`, `width` at a time. */
export async function inParallel(
  first: number,
  end: number,
  width: number,
  step: (index: number) => Promise<unknown>,
): Promise<void> {
  const indexes = Array.from({ length: end - first }, (_, offset) => first + offset);
  await mapConcurrently(indexes, (index) => step(index).then(() => {}), width);
}
