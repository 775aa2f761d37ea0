import { Resolver } from "node:dns/promises";
import { endpointProblem, type Settings } from "./settings.ts";

const LOOKUP_MS = 10_000;
const MAX_ALTERNATES = 20;

function shuffled<T>(items: T[]): T[] {
  return items
    .map((item) => ({ item, rank: Math.random() }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}

/** The store's other endpoints in random order, from its SRV records. */
export async function discoverReplicas(primary: string, settings: Settings): Promise<string[]> {
  const { hostname, port } = new URL(primary);
  const start = [".azconfig.", ".appconfig."]
    .map((label) => hostname.lastIndexOf(label))
    .find((index) => index >= 0);
  if (start === undefined) return [];

  const resolver = new Resolver();
  if (settings.dnsServers.length > 0) resolver.setServers(settings.dnsServers);
  const deadline = setTimeout(() => resolver.cancel(), LOOKUP_MS);
  const ask = (name: string): Promise<string[]> =>
    resolver.resolveSrv(name).then(
      (records) => records.map((record) => record.name.toLowerCase()),
      (error: NodeJS.ErrnoException) => {
        if (error.code === "ENOTFOUND" || error.code === "ENODATA") return [];
        throw error;
      },
    );
  const hosts = new Set<string>();
  try {
    const [origin] = await ask(`_origin._tcp.${hostname}`);
    if (!origin) return [];
    hosts.add(origin);
    for (let index = 0; index < MAX_ALTERNATES; index++) {
      const found = await ask(`_alt${index}._tcp.${origin}`);
      if (found.length === 0) break;
      for (const host of found) hosts.add(host);
    }
  } finally {
    clearTimeout(deadline);
  }
  // DNS is not authenticated, and a replica is sent the store's credential.
  const replicas = [...hosts]
    .filter((host) => host !== hostname && host.endsWith(hostname.slice(start)))
    .map((host) => `https://${host}${port && `:${port}`}`)
    .filter((endpoint) => !endpointProblem(endpoint, "storeHosts", settings));
  return shuffled(replicas);
}
