import pLimit from "p-limit";

/**
 * Maps items in parallel, `atOnce` at a time, and returns the results in order. After a failure it
 * starts no more, and throws only once the steps under way have ended, so that none outlives its run.
 */
export async function mapConcurrently<T, R>(
  items: Iterable<T>,
  step: (item: T) => Promise<R>,
  atOnce = 16,
): Promise<R[]> {
  const failures: unknown[] = [];
  const attempt = async (item: T): Promise<R | undefined> => {
    try {
      return failures.length > 0 ? undefined : await step(item);
    } catch (error) {
      failures.push(error);
      return undefined;
    }
  };
  const limit = pLimit(atOnce);
  const results = await Promise.all([...items].map((item) => limit(attempt, item)));
  if (failures.length > 0) throw failures[0];
  return results as R[];
}
