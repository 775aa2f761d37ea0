import pLimit from "p-limit";

const AT_ONCE = 16;

/** Maps items in parallel, but never so many that the API server or the network is flooded. */
export function fewAtOnce<T, R>(items: Iterable<T>, step: (item: T) => Promise<R>): Promise<R[]> {
  const limit = pLimit(AT_ONCE);
  return Promise.all([...items].map((item) => limit(step, item)));
}
