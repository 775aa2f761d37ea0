import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { Agent, request } from "undici";
import { parseJson } from "../../../operator/index.ts";
import { json } from "../engine/schema.ts";
import type { Query } from "../engine/world.ts";
import { MAX_BYTES } from "../values/budget.ts";
import { bounded, type Json } from "../values/json.ts";

const TIMEOUT_MS = 5000;

function isAllowed(address: string, networks: readonly string[]): boolean {
  // An IPv4 address inside an IPv6 one counts as what it reaches.
  const ip = ipaddr.process(address);
  return networks
    .map((network) => ipaddr.parseCIDR(network))
    .some(([base, bits]) => base.kind() === ip.kind() && ip.match(base, bits));
}

/**
 * Calls a server other than the API server, if its address is in one of the networks. It connects
 * to the very address that it checked, follows no redirect, and sends no credential of ours.
 */
export async function callService(
  { url, body, headers, caBundle }: Extract<Query, { type: "service" }>,
  networks: readonly string[],
): Promise<Json> {
  if (networks.length === 0)
    throw new Error("calls to other servers are off; see the setting policy.outbound");
  const { hostname, origin } = new URL(url);
  const host = hostname.replace(/^\[|\]$/g, "");
  const found = isIP(host)
    ? [{ address: host, family: isIP(host) }]
    : await lookup(host, { all: true });
  const target = found.find(({ address }) => isAllowed(address, networks));
  if (!target) throw new Error(`the address of ${host} is not in the setting policy.outbound`);
  const dispatcher = new Agent({
    maxResponseSize: MAX_BYTES,
    connect: {
      ca: caBundle || undefined,
      lookup: (_host, { all }, done) =>
        all ? done(null, [target]) : done(null, target.address, target.family),
    },
  });
  try {
    const response = await request(url, {
      dispatcher,
      method: body === undefined ? "GET" : "POST",
      headers: { "content-type": "application/json", ...headers },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const text = await response.body.text();
    if (response.statusCode > 299) throw new Error(`${origin} answered ${response.statusCode}`);
    const value = parseJson(json, text);
    if (value === undefined) throw new Error(`${origin} did not answer in JSON`);
    return bounded(value);
  } finally {
    await dispatcher.destroy();
  }
}
