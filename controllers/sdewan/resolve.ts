import { lookup } from "node:dns/promises";
import { isIPv4 } from "node:net";
import { type Reader, Service } from "../../operator/index.ts";

/** A name certainly has no address, as opposed to a lookup that failed. */
export class NoAddressError extends Error {
  override name = "NoAddressError";
}

/**
 * A name's IPv4 addresses, sorted so that a DNS server's rotation changes nothing. A Service's
 * cluster IP is read from the API server, since a worker outside the cluster has no cluster DNS.
 */
export async function resolve(client: Reader, host: string): Promise<[string, ...string[]]> {
  const [, name, namespace] = /^([a-z\d-]+)\.([a-z\d-]+)\.svc\.cluster\.local\.?$/.exec(host) ?? [];
  if (name) {
    const service = await client.get(Service, { namespace, name });
    if (!service) throw new NoAddressError(`${host} has no address: there is no such Service`);
    const ip = service.spec?.clusterIPs?.find((one) => isIPv4(one));
    if (ip) return [ip];
  }
  const found = await lookup(host, { family: 4, all: true }).catch(
    (error: NodeJS.ErrnoException) => {
      if (error.code === "ENOTFOUND") return [];
      throw error;
    },
  );
  const [first, ...rest] = [...new Set(found.map(({ address }) => address))].sort();
  if (!first) throw new NoAddressError(`${host} has no IPv4 address`);
  return [first, ...rest];
}
