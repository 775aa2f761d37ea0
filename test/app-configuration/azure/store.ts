import { createHash, createHmac, randomBytes, randomUUID } from "node:crypto";
import type { Identity } from "./identity.ts";
import { type Call, type Reply, Service } from "./service.ts";

export interface Setting {
  key: string;
  value: string | null;
  label?: string;
  type?: string;
  tags?: Record<string, string>;
}

const MEDIA = "application/vnd.microsoft.appconfig";

function stored({ key, value, label, type, tags = {} }: Setting) {
  const etag = randomUUID();
  const fixed = { locked: false, last_modified: "2026-01-01T00:00:00Z" };
  return { key, value, label: label ?? null, content_type: type ?? null, tags, etag, ...fixed };
}
type Item = ReturnType<typeof stored>;

const idOf = (key: string, label?: string | null) => `${key}\0${label ?? ""}`;

/** Exact, `prefix*`, or several of those with commas between. No filter matches everything. */
function matcher(filter: string | null) {
  const tests = (filter?.match(/(?:\\.|[^,])+/gs) ?? ["*"]).map((part) => {
    const prefix = part.replace(/\\./gs, "").endsWith("*");
    const text = (prefix ? part.slice(0, -1) : part).replace(/\\(.)/gs, "$1");
    return (value: string) => (prefix ? value.startsWith(text) : value === text);
  });
  return (value: string | null) => tests.some((test) => test(value ?? "\0"));
}

function conditional(call: Call, etag: string, type: string, body: object, more = {}): Reply {
  const headers = { etag: `"${etag}"`, "content-type": `${MEDIA}.${type}+json`, ...more };
  return call.headers["if-none-match"] === headers.etag
    ? { status: 304, headers }
    : { status: 200, headers, body };
}

/** An App Configuration store, with its replicas. */
export class Store extends Service {
  /** The client ids that may read with a token. */
  readonly readers = new Set<string>();
  audience = "https://appconfig.azure.com";
  secret = randomBytes(24).toString("base64");
  pageSize = 100;
  readonly #items = new Map<string, Item>();
  readonly #snapshots = new Map<string, { items: Item[]; composition: string }>();
  /** Answers by filter, so that paging through a large store costs the double little. */
  readonly #lists = new Map<string, Item[]>();

  constructor(
    readonly url: string,
    readonly identity: Identity,
  ) {
    super();
  }

  get connectionString() {
    return `Endpoint=${this.url};Id=reader;Secret=${this.secret}`;
  }

  set(...settings: Setting[]) {
    for (const setting of settings)
      this.#items.set(idOf(setting.key, setting.label), stored(setting));
    this.#lists.clear();
  }

  delete(key: string, label?: string) {
    this.#items.delete(idOf(key, label));
    this.#lists.clear();
  }

  snapshot(name: string, settings: Setting[], composition = "key") {
    this.#snapshots.set(name, { items: settings.map(stored), composition });
  }

  answer(call: Call): Reply {
    const refusal = this.#refuse(call);
    if (refusal) return refusal;
    const [, collection, id] = call.url.pathname.split("/").map(decodeURIComponent);
    if (collection === "snapshots") {
      const snapshot = this.#snapshots.get(id!);
      const body = {
        name: id,
        status: "ready",
        composition_type: snapshot?.composition,
        filters: [],
      };
      return snapshot ? conditional(call, "fixed", "snapshot", body) : { status: 404 };
    }
    if (id === undefined) return this.#page(call);
    const item = this.#items.get(idOf(id, call.url.searchParams.get("label")));
    return item ? conditional(call, item.etag, "kv", item) : { status: 404 };
  }

  #refuse(call: Call): Reply | undefined {
    const { method, target, headers, body } = call;
    const hash = createHash("sha256").update(body).digest("base64");
    const date = String(headers["x-ms-date"]);
    const signature = createHmac("sha256", Buffer.from(this.secret, "base64"))
      .update(`${method}\n${target}\n${date};${headers.host};${hash}`)
      .digest("base64");
    const expected = `HMAC-SHA256 Credential=reader&SignedHeaders=x-ms-date;host;x-ms-content-sha256&Signature=${signature}`;
    const recent = Math.abs(Date.parse(date) - Date.now()) < 900_000;
    if (headers.authorization === expected && headers["x-ms-content-sha256"] === hash && recent)
      return;
    const caller = this.identity.caller(call, this.audience);
    if (caller) return this.readers.has(caller) ? undefined : { status: 403 };
    return {
      status: 401,
      headers: { "www-authenticate": 'HMAC-SHA256 error="invalid_token", Bearer' },
    };
  }

  #select(query: URLSearchParams) {
    const snapshot = query.get("snapshot");
    if (snapshot) return this.#snapshots.get(snapshot)?.items ?? [];
    const filters = [query.get("key"), query.get("label")];
    const [key, label] = filters.map(matcher);
    const tags = query.getAll("tags").map((tag) => tag.split("="));
    const id = JSON.stringify([filters, tags]);
    const items =
      this.#lists.get(id) ??
      [...this.#items.keys()]
        .sort()
        .map((name) => this.#items.get(name)!)
        .filter((item) => key!(item.key) && label!(item.label))
        .filter((item) => tags.every(([name, value]) => item.tags[name!] === value));
    this.#lists.set(id, items);
    return items;
  }

  #page(call: Call): Reply {
    const all = this.#select(call.url.searchParams);
    const start = Number(call.url.searchParams.get("after") ?? 0);
    const end = start + this.pageSize;
    const items = all.slice(start, end);
    const etag = createHash("sha1")
      .update(items.map((item) => item.etag).join())
      .digest("hex");
    const next = end < all.length ? `/kv?api-version=2023-11-01&after=${end}` : undefined;
    const link = next && { link: `<${next}>; rel="next"` };
    return conditional(call, etag, "kvset", { items, etag, "@nextLink": next }, link);
  }
}
