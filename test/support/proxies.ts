import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { Agent, createServer as createHttpsServer, request } from "node:https";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { writeKubeconfig } from "../../cli/cluster/control-plane.ts";
import type { ClusterAddress } from "../../cli/testing.ts";
import { issueCertificate } from "../../functions/admission/issue.ts";

/** A TCP relay on loopback that can go silent, drop its connections or lead somewhere else. Several ports take turns. */
export async function tcpProxy(...ports: number[]) {
  let turn = 0;
  const sockets = new Set<Socket>();
  const state = { ports, silent: false };
  const server = createServer((near) => {
    const far = connect(state.ports[turn++ % state.ports.length]!, "127.0.0.1");
    for (const [from, to] of [
      [near, far],
      [far, near],
    ] as const) {
      sockets.add(from.setNoDelay());
      from.on("data", (chunk) => state.silent || to.write(chunk));
      from.on("error", () => {}).on("close", () => sockets.delete(from) && to.destroy());
    }
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const cut = () => sockets.forEach((socket) => socket.destroy());
  return {
    port: (server.address() as AddressInfo).port,
    cut,
    /** Swallows every byte, and keeps the sockets open. */
    silence: () => void (state.silent = true),
    /** Bytes were lost, so the old connections are of no more use. */
    restore(to?: number) {
      Object.assign(state, { silent: false, ports: to ? [to] : state.ports });
      cut();
    },
    close() {
      server.close();
      cut();
    },
  };
}

export interface Exchange {
  method: string;
  url: URL;
  token: string | undefined;
  isWatch: boolean;
  isList: boolean;
  response: ServerResponse;
  /** Set it to alter or hold back what the API server sends. */
  relay: (chunk: Buffer) => void;
}

/** An HTTPS relay to the API server. `intercept` answers a request itself by returning true. */
export async function apiProxy(cluster: ClusterAddress) {
  const pair = await issueCertificate(["127.0.0.1"], 3600_000);
  const agent = new Agent({ ca: cluster.ca, keepAlive: true });
  const seen: Exchange[] = [];
  const open = new Set<Exchange>();
  const handle = (incoming: IncomingMessage, response: ServerResponse) => {
    const url = new URL(incoming.url ?? "", cluster.server);
    const exchange: Exchange = {
      method: incoming.method ?? "",
      url,
      token: incoming.headers.authorization?.replace("Bearer ", ""),
      isWatch: url.searchParams.has("watch"),
      isList: url.searchParams.get("limit") === "500",
      response,
      relay: (chunk) => response.write(chunk),
    };
    seen.push(exchange);
    if (proxy.intercept(exchange)) return;
    const headers = { ...incoming.headers, authorization: `Bearer ${cluster.token}` };
    const outgoing = request(url, { method: incoming.method, headers, agent }, (answer) => {
      response.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
      if (exchange.isWatch) open.add(exchange);
      answer
        .on("data", (chunk) => exchange.relay(chunk))
        .on("end", () => response.end())
        .on("error", () => response.destroy());
    });
    incoming.pipe(outgoing).on("error", () => response.destroy());
    response.on("close", () => open.delete(exchange) && outgoing.destroy());
  };
  const server = createHttpsServer({ ...pair, noDelay: true }, handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  const access = { server: `https://127.0.0.1:${port}`, ca: pair.cert };
  const kubeconfig = join(cluster.dir, `proxy-${port}.kubeconfig`);
  await writeKubeconfig(kubeconfig, access, { proxy: "any" });
  const proxy = {
    access,
    /** Runtime settings that send an operator through it. */
    runtime: { kubeconfig, context: "proxy" },
    seen,
    watches: () => [...open],
    intercept: (_exchange: Exchange): unknown => false,
    close() {
      server.close();
      server.closeAllConnections();
      agent.destroy();
    },
  };
  return proxy;
}

export function status(code: number, message = "") {
  return { kind: "Status", apiVersion: "v1", status: "Failure", code, message };
}

/** Answers as the API server does when it refuses. */
export function refuse({ response }: Exchange, code: number, headers = {}) {
  response
    .writeHead(code, { "content-type": "application/json", ...headers })
    .end(JSON.stringify(status(code, "refused by the test"), null, 2));
  return true;
}
