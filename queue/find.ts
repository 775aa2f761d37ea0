import { SetupError } from "../operator/errors.ts";
import { displayUrl, promptConnection, type RedisTarget } from "./connection.ts";
import { reach, troubleWith } from "./fitness.ts";
import { Keys, PREFIXES_KEY, parsePrefix } from "./keys.ts";
import { Presence } from "./presence.ts";
import { Store } from "./store.ts";

function labelOf(prefix: string): string {
  const parts = parsePrefix(prefix);
  return parts ? `${parts.operator}:${parts.cluster}` : "";
}

/** Opens the state of the one operator in a Redis, or of the one that `name` picks. */
export async function findStore(target: RedisTarget, name: string | undefined): Promise<Store> {
  const redis = promptConnection(target).on("error", () => {});
  try {
    const trouble = troubleWith(await reach(redis, target));
    const all = (await redis.smembers(PREFIXES_KEY)).filter(labelOf).sort();
    const named = all.filter((prefix) => !name || `${labelOf(prefix)}:`.startsWith(`${name}:`));
    const workers = await Promise.all(
      named.map((prefix) => new Presence(redis, new Keys(prefix)).workers()),
    );
    const live = named.filter((_, position) => workers[position]?.length);
    const [prefix, other] = live.length > 0 ? live : named;
    if (!prefix || other) {
      const problem = prefix
        ? "Several operators use"
        : `No operator${name ? ` named "${name}"` : ""} has run against`;
      const remedy =
        all.length > 0
          ? `Choose with --name from: ${all.map(labelOf).join(", ")}. The part after the colon is the cluster, and may be left out.`
          : (trouble ?? "Check KUBELOOP_REDIS_URL, and that a worker has started.");
      throw new SetupError(`${problem} ${displayUrl(target)}. ${remedy}`);
    }
    const store = new Store(target, prefix);
    await store.ready(3000);
    return store;
  } finally {
    redis.disconnect();
  }
}
