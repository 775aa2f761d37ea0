/** A stand-in for one CNF pod: its login and REST API, over HTTPS on a loopback address. */
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer, type Server } from "node:https";
import { text } from "node:stream/consumers";
import { type Body, Fault, FIELDS } from "./cnf-rules.ts";
import { CnfStore } from "./cnf-store.ts";

const BASE = "/cgi-bin/luci/";
const SERVICES = ["mwan3", "firewall", "ipsec"];
const MODULES = ["conntrack", "interface", "ipsec", "route", "rule", "wan"];

export class CnfDouble {
  store = new CnfStore();
  password: string;
  /** Every write that reached the API, as `PUT firewall/v1/zones/lan`. Restarts are not among them. */
  writes: string[] = [];
  restarts: string[] = [];
  reads = 0;
  logins = 0;
  /** The most writes and restarts that were ever under way at once. */
  mostAtOnce = 0;
  ipsecStatus: Body = { InitConnection: "success" };
  /** Sees each API request first. It may wait, or throw a Fault. */
  intercept: ((request: string) => unknown) | undefined;
  readonly #server: Server;
  readonly #sessions = new Set<string>();
  #writing = 0;

  constructor(tls: { cert: string; key: string }, password: string) {
    this.password = password;
    this.#server = createServer(tls, (request, response) => {
      this.#serve(request, response).catch((error) => {
        const status = error instanceof Fault ? error.status : 500;
        response.writeHead(status, { "content-type": "text/plain" });
        response.end(
          status === 500 ? `<html>${error.message}</html>` : `{"message":"${error.message}"}`,
        );
      });
    });
  }

  async listen(ip: string, port: number) {
    await once(this.#server.listen(port, ip), "listening");
  }

  async close() {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.#server.closeAllConnections();
    await closed;
  }

  expireSessions() {
    this.#sessions.clear();
  }

  /** What a new container is like. */
  wipe() {
    this.store = new CnfStore();
    this.expireSessions();
    this.forgetCalls();
  }

  forgetCalls() {
    this.writes = [];
    this.restarts = [];
  }

  async #serve(request: IncomingMessage, response: ServerResponse) {
    const { url = "", method = "" } = request;
    const body = await text(request);
    const forbid = () =>
      response.writeHead(403, { "content-type": "text/html" }).end("<html>Login</html>");
    if (url === BASE && method === "POST") {
      const form = new URLSearchParams(body);
      if (form.get("luci_username") !== "root" || form.get("luci_password") !== this.password)
        return forbid();
      const id = randomBytes(16).toString("hex");
      this.#sessions.add(id);
      this.logins++;
      const cookie = `sysauth=${id}; path=${BASE}; SameSite=Strict; HttpOnly; secure`;
      return response.writeHead(302, { location: BASE, "set-cookie": cookie }).end();
    }
    if (!this.#sessions.has(request.headers.cookie?.replace("sysauth=", "") ?? "")) return forbid();
    const [root, ...path] = url.slice(BASE.length).split("/").filter(Boolean);
    if (root !== "sdewan") throw new Fault(404, "Not Found");
    const call = `${method} ${path.join("/")}`;
    const writing = method === "GET" ? 0 : 1;
    this.#writing += writing;
    this.mostAtOnce = Math.max(this.mostAtOnce, this.#writing);
    try {
      await this.intercept?.(call);
      if (!writing) this.reads++;
      else if (path[0] !== "v1") this.writes.push(call);
      const parsed = method === "PUT" || method === "POST" ? parse(body) : {};
      const answer =
        path[0] === "v1" ? this.#system(method, path, parsed) : this.#objects(method, path, parsed);
      response.writeHead(method === "POST" ? 201 : 200, {
        "content-type": answer === undefined ? "text/plain" : "application/json",
      });
      response.end(JSON.stringify(answer === undefined ? { message: "success" } : answer));
    } finally {
      this.#writing -= writing;
    }
  }

  #system(method: string, [, what, name]: string[], body: Body): unknown {
    if (method === "GET" && what === "services") return { services: SERVICES };
    if (method === "GET" && what === "status") {
      const of = (module: string) => ({
        name: module,
        status: module === "ipsec" ? this.ipsecStatus : {},
      });
      if (name && !MODULES.includes(name)) throw new Fault(400, "Unknown module");
      return name ? of(name) : MODULES.map(of);
    }
    if (method !== "PUT" || what !== "service") throw new Fault(400, "Bad request URI");
    if (!body.action) throw new Fault(500, "Lua error");
    if (!SERVICES.includes(name!) || !["start", "stop", "restart", "reload"].includes(body.action))
      throw new Fault(400, "Bad request");
    if (body.action === "restart") this.restarts.push(name!);
    if (name === "firewall") this.store.iptables.clear();
    return undefined;
  }

  #objects(method: string, [module, version, plural, name, more]: string[], body: Body): unknown {
    const { store } = this;
    const collection = `${module}/${plural}`;
    if (version !== "v1" || !FIELDS[collection] || more) throw new Fault(400, "Bad request URI");
    switch (`${method} ${name ? "one" : "all"}`) {
      case "GET all":
        return {
          [plural!]: store.objects(collection).map((object) => store.readBack(collection, object)),
        };
      case "GET one":
        return store.get(collection, name!);
      case "POST all":
        return store.post(collection, body);
      case "PUT one":
        return store.put(collection, name!, body);
      case "DELETE one":
        return store.delete(collection, name!);
    }
    if (["POST", "PUT", "DELETE"].includes(method)) throw new Fault(400, "Bad request URI");
    throw new Fault(405, "Method Not Allowed");
  }
}

function parse(body: string): Body {
  try {
    return JSON.parse(body);
  } catch (error) {
    throw new Fault(400, `Body parse error: ${(error as Error).message}`);
  }
}
