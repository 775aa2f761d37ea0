import { isIP } from "node:net";
import { type Context, Secret, secretText } from "../../operator/index.ts";
import type { CnfPod } from "./cnf.ts";
import { type Login, Session } from "./session.ts";
import type { Settings } from "./settings.ts";

const MAX_LOGINS = 4096;

/** Opens sessions, and remembers each pod's login for as long as its password is unchanged. */
export class Dialer {
  readonly #settings: Settings;
  readonly #logins = new Map<string, Login>();

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  /**
   * The caller closes the session. Secrets are read each time, so rotating them needs nothing.
   * When `othersWait` for this pod, it must first show within `contactTimeout` that it answers.
   */
  async open(
    { client, signal }: Pick<Context, "client" | "signal">,
    { metadata, status }: CnfPod,
    { othersWait = false } = {},
  ): Promise<Session> {
    const { namespace, labels, uid } = metadata;
    const ip = status?.podIP ?? "";
    if (!isIP(ip)) throw new Error("it has no IP address");
    const read = async (label: string, field: string): Promise<[string, string]> => {
      const name = labels?.[label];
      if (!name) throw new Error(`it needs the label ${label}, naming a Secret with ${field}`);
      const secret = await client.get(Secret, { namespace, name });
      const value = secretText(secret, field);
      if (!secret || !value)
        throw new Error(`the Secret ${name} must exist and have the key ${field}`);
      return [value, secret.metadata.resourceVersion];
    };
    const [ca] = await read("cnf-cert-secret", "ca.crt");
    const [password, version] = await read("cnf-account-secret", "password");
    const { port, requestTimeout: timeoutMs } = this.#settings;
    const serverName = `${ip.replace(/[.:]/g, "-")}.${namespace}.pod.cluster.local`;
    const endpoint = { ip, port, serverName, ca, password, timeoutMs };
    const session = new Session(endpoint, this.#loginOf(`${uid}/${version}`), signal);
    if (othersWait) await session.greet(this.#settings.contactTimeout);
    return session;
  }

  #loginOf(id: string): Login {
    if (this.#logins.size >= MAX_LOGINS) this.#logins.clear();
    const login = this.#logins.get(id) ?? {};
    this.#logins.set(id, login);
    return login;
  }
}
