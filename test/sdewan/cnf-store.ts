/** The CNF's storage, quirks included. Collections are named as `<module>/<plural>`. */
import { type Body, deviceOf, Fault, FIELDS, validated, type World } from "./cnf-rules.ts";

const KEYED = ["mwan3", "ipsec", "application"];
const USERS: Record<string, [collection: string, names: (object: Body) => string[]][]> = {
  "mwan3/policies": [["mwan3/rules", (rule) => [rule.policy]]],
  "firewall/zones": ["rules", "forwardings", "redirects"].map((plural) => [
    `firewall/${plural}`,
    (object) => [object.src, object.dest],
  ]),
  "ipsec/proposals": [
    [
      "ipsec/remotes",
      (remote) => [remote, ...(remote.connections ?? [])].flatMap((part) => part.crypto_proposal),
    ],
  ],
};

const moduleOf = (collection: string) => collection.split("/")[0]!;
const typeOf = (collection: string) => collection.split("/")[1]!.replace(/ies$/, "ys").slice(0, -1);

export class CnfStore implements World {
  kernel: Record<string, string> = { eth0: "10.244.0.9", net1: "172.16.1.1", net2: "172.16.2.1" };
  networkSections = ["net1", "net2"];
  mwan3Interfaces = ["net1", "net2"];
  /** What the kernel really enforces of the NAT and network rules. */
  readonly iptables = new Set<string>();
  readonly #all = new Map(Object.keys(FIELDS).map((name) => [name, new Set<Body>()]));
  readonly #byName = new Map<string, Body[]>();
  readonly #keys = new Set<string>();

  /** As stored, in order. */
  objects(collection: string): Body[] {
    return [...this.#all.get(collection)!];
  }

  names(collection: string): string[] {
    return this.objects(collection).map(({ name }) => name);
  }

  find(collection: string, name: string): Body | undefined {
    return this.#byName.get(`${collection}/${name}`)?.[0];
  }

  has(collection: string, name: string) {
    return !!this.find(collection, name);
  }

  isMwan3Section(name: string) {
    return this.mwan3Interfaces.includes(name) || this.#keys.has(`mwan3/${name}`);
  }

  get(collection: string, name: string) {
    const object = this.find(collection, name);
    if (!object) throw new Fault(404, `Cannot find ${typeOf(collection)}[${name}]`);
    return this.readBack(collection, object);
  }

  post(collection: string, body: Body) {
    if (!body.name) throw new Fault(400, "Field[name] checked failed: required");
    return this.#create(collection, { name: body.name, ...validated(collection, body, this) });
  }

  put(collection: string, name: string, body: Body) {
    const object = { name, ...validated(collection, body, this) };
    this.drop(collection, name);
    return this.#create(collection, object);
  }

  delete(collection: string, name: string) {
    const what = `${typeOf(collection)} ${name}`;
    if (!this.has(collection, name)) throw new Fault(404, `${what} is not defined`);
    for (const [users, names] of USERS[collection] ?? []) {
      if (this.objects(users).some((user) => names(user).includes(name)))
        throw new Fault(400, `${what} is used`);
    }
    this.drop(collection, name);
  }

  /** Removes every object of the name, with no checks. */
  drop(collection: string, name: string) {
    for (const object of this.#byName.get(`${collection}/${name}`) ?? []) {
      this.#all.get(collection)!.delete(object);
      for (const key of this.#keysOf(collection, object)) this.#keys.delete(key);
    }
    this.#byName.delete(`${collection}/${name}`);
    this.iptables.delete(`${collection}/${name}`);
  }

  readBack(collection: string, object: Body): Body {
    const shown = { ...object };
    if (collection === "mwan3/policies")
      shown.members = object.members.map((member: Body) => ({
        ...member,
        name: `${object.name}_${member.interface}`,
      }));
    if (collection === "ipsec/remotes") {
      shown.enabled ??= "1";
      const decode = (text: string) => Buffer.from(text, "base64").toString("latin1");
      for (const field of ["local_public_cert", "local_private_cert", "shared_ca"])
        shown[field] &&= decode(decode(shown[field]));
      shown.connections &&= ["tunnel", "transport"].flatMap((type) =>
        object.connections.filter((connection: Body) => connection.conn_type === type),
      );
    }
    if (collection === "rule/rules") Object.assign(shown, { table: "main", flag: false }, object);
    if (collection === "networkfirewall/rules" || collection === "route/routes") {
      for (const field of collection === "route/routes" ? ["dev"] : ["src", "dest"])
        if (object[field]) shown[`${field}_val`] = deviceOf(object[field], this);
    }
    return shown;
  }

  #keysOf(collection: string, object: Body): string[] {
    if (!KEYED.includes(moduleOf(collection))) return [];
    return [
      object.name,
      ...(object.connections ?? []).map(({ name }: Body) => name),
      ...(object.members ?? []).map((member: Body) => `${object.name}_${member.interface}`),
    ].map((name) => `${moduleOf(collection)}/${name}`);
  }

  #create(collection: string, object: Body): Body | null {
    const interfaces = (object.members ?? []).map((member: Body) => member.interface);
    if (new Set(interfaces).size < interfaces.length)
      throw new Fault(400, "Same interface is used in different members");
    const keys = this.#keysOf(collection, object);
    if (keys.length > 0 && /[^A-Za-z0-9_]/.test(object.name)) return null;
    const clash = keys.findIndex(
      (key, at) =>
        this.#keys.has(key) ||
        keys.indexOf(key) < at ||
        this.mwan3Interfaces.some((name) => key === `mwan3/${name}`),
    );
    // A remote with a type is committed early, so a clash on a connection leaves its name behind.
    if (clash > 0 && object.type) this.#create(collection, { name: object.name });
    if (clash >= 0) throw new Fault(409, "Conflict");
    const id = `${collection}/${object.name}`;
    for (const key of keys) this.#keys.add(key);
    this.#all.get(collection)!.add(object);
    this.#byName.set(id, [...(this.#byName.get(id) ?? []), object]);
    if (/^(nat|networkfirewall)\//.test(id)) this.iptables.add(id);
    return this.readBack(collection, this.find(collection, object.name)!);
  }
}
