import { type Identity, TENANT } from "./identity.ts";
import { type Call, type Reply, Service } from "./service.ts";

/** A Key Vault. */
export class Vault extends Service {
  /** The client ids that may read. */
  readonly readers = new Set<string>();
  resource = "https://vault.localhost";
  readonly #secrets = new Map<string, { value: string; contentType?: string }[]>();

  constructor(
    readonly url: string,
    readonly identity: Identity,
  ) {
    super();
  }

  /** Adds a version (`v1`, `v2`, ...), and returns the URI that names no version. */
  set(name: string, value: string, contentType?: string) {
    this.#secrets.set(name, [...(this.#secrets.get(name) ?? []), { value, contentType }]);
    return `${this.url}/secrets/${name}`;
  }

  answer(call: Call): Reply {
    const caller = this.identity.caller(call, this.resource);
    if (!caller) {
      const challenge = `Bearer authorization="https://login.localhost/${TENANT}", resource="${this.resource}"`;
      return { status: 401, headers: { "www-authenticate": challenge } };
    }
    const failure = (status: number, code: string) => ({
      status,
      body: { error: { code, message: code } },
    });
    if (!this.readers.has(caller)) return failure(403, "Forbidden");
    const [, name = "", version] =
      /^\/secrets\/([^/]+)\/(?:v(\d+))?$/.exec(call.url.pathname) ?? [];
    const versions = this.#secrets.get(name) ?? [];
    const number = Number(version ?? versions.length);
    const secret = versions[number - 1];
    if (!secret) return failure(404, "SecretNotFound");
    const id = `${this.url}/secrets/${name}/v${number}`;
    return { status: 200, body: { ...secret, id, attributes: { enabled: true } } };
  }
}
