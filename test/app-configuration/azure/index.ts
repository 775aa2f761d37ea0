import { once } from "node:events";
import { mkdtemp, writeFile } from "node:fs/promises";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { issueCertificate } from "../../../functions/admission/issue.ts";
import { startDns } from "./dns.ts";
import { IDENTITY_HEADER, Identity, TENANT, WORKER_ASSERTION } from "./identity.ts";
import type { Service } from "./service.ts";
import { Store } from "./store.ts";
import { Vault } from "./vault.ts";

/** Stores, vaults, Entra ID and DNS on loopback. One HTTPS server tells them apart by host name. */
export async function startAzure(parent: string) {
  const hosts = ["127.0.0.1", "*.azconfig.localhost", "*.vault.localhost", "*.other.localhost"];
  const pair = await issueCertificate(hosts, 24 * 3600_000);
  const services = new Map<string, Service>();
  const server = createServer({ ...pair, keepAliveTimeout: 600_000 }, (request, response) => {
    const serve = async (body: string) => {
      const { url: target = "", method = "", headers } = request;
      const call = {
        url: new URL(`https://${headers.host}${target}`),
        target,
        method,
        headers,
        body,
        clientPort: request.socket.remotePort,
      };
      const service = services.get(call.url.origin)!;
      const reply = service.faults.get(call.url.origin) ?? service.answer(call);
      service.calls.push({ ...call, status: reply === "reset" ? 0 : reply.status });
      await service.afterCall?.(call);
      if (reply === "reset") return void request.socket.destroy();
      response.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
      response.end(typeof reply.body === "string" ? reply.body : JSON.stringify(reply.body));
    };
    text(request)
      .then(serve, () => {})
      .catch((error) => response.writeHead(500).end(String(error)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  const dns = await startDns();

  const identity = new Identity();
  const authority = `https://127.0.0.1:${port}`;
  services.set(authority, identity);
  const dir = await mkdtemp(join(parent, "azure-"));
  await writeFile(join(dir, "ca.pem"), pair.cert);
  await writeFile(join(dir, "token"), WORKER_ASSERTION);

  const newUrl = (domain: string) => `https://h${services.size}.${domain}.localhost:${port}`;
  const add = <T extends Store | Vault>(service: T, url = service.url) => {
    services.set(url, service);
    return service;
  };
  return {
    identity,
    dns,
    store: (domain = "azconfig") => add(new Store(newUrl(domain), identity)),
    vault: (domain = "vault") => add(new Vault(newUrl(domain), identity)),
    /** Gives a store one more endpoint, announces it in DNS, and returns it. */
    replica(store: Store, domain = "azconfig") {
      const url = newUrl(domain);
      add(store, url);
      const origin = new URL(store.url).hostname;
      dns.records.set(`_origin._tcp.${origin}`, [origin]);
      let index = 0;
      while (dns.records.has(`_alt${index}._tcp.${origin}`)) index++;
      dns.records.set(`_alt${index}._tcp.${origin}`, [new URL(url).hostname]);
      return url;
    },
    /** Points every SDK of an operator's process here, managed identity included. */
    env: {
      NODE_EXTRA_CA_CERTS: join(dir, "ca.pem"),
      NODE_OPTIONS: `--import=${new URL("loopback.mjs", import.meta.url).href}`,
      NO_PROXY: "127.0.0.1,.localhost",
      AZURE_AUTHORITY_HOST: authority,
      AZURE_TENANT_ID: TENANT,
      AZURE_CLIENT_ID: undefined,
      AZURE_REGIONAL_AUTHORITY_NAME: undefined,
      AZURE_FEDERATED_TOKEN_FILE: join(dir, "token"),
      IDENTITY_ENDPOINT: `${authority}/managed`,
      IDENTITY_HEADER,
    },
    /** The operator's settings that allow these hosts and ask this DNS server. */
    set: {
      "app-configuration.storeHosts": `azconfig.localhost:${port}`,
      "app-configuration.vaultHosts": `vault.localhost:${port}`,
      "app-configuration.dnsServers": dns.address,
    },
    stop() {
      dns.stop();
      server.close().closeAllConnections();
    },
  };
}

export type Azure = Awaited<ReturnType<typeof startAzure>>;
