/** Finds a CNF's Deployment and pods, and opens sessions with them. */
import { isIP } from "node:net";
import * as z from "zod";
import {
  allow,
  type Context,
  Deployment,
  type KubeObject,
  keyOf,
  type ObjectOf,
  Pod,
  type Reader,
  ReplicaSet,
  Secret,
  TerminalError,
} from "../../operator/index.ts";
import { INTERFACE } from "./fields.ts";
import { parseJson } from "./json.ts";
import { type Login, Session } from "./session.ts";
import { type Settings, selectorOf } from "./settings.ts";

export type CnfPod = ObjectOf<typeof Pod>;
export type CnfDeployment = ObjectOf<typeof Deployment>;

export interface Cnf {
  deployments: CnfDeployment[];
  /** The pods that may hold configuration. */
  pods: CnfPod[];
}

const NETWORKS = "k8s.plugin.opnfv.org/nfn-network";
const MAX_LOGINS = 4096;

/** What {@link Dialer} and {@link findCnf} need. */
export const CNF_ACCESS = [
  allow(Secret, ["get"]),
  ...[Deployment, ReplicaSet, Pod].map((kind) => allow(kind, ["list"])),
];

/** False for a pod that has not started, has finished or is terminating. */
export function isLive({ metadata, status }: CnfPod): boolean {
  if (metadata.deletionTimestamp || status?.phase === "Succeeded" || status?.phase === "Failed")
    return false;
  return !!status?.podIP || status?.phase === "Running";
}

function controlledBy<T extends KubeObject>(owners: KubeObject[], objects: T[]): T[] {
  const ids = new Set(owners.map(({ metadata }) => `${metadata.namespace}/${metadata.uid}`));
  return objects.filter(({ metadata: { namespace, ownerReferences } }) =>
    ownerReferences?.some(({ controller, uid }) => controller && ids.has(`${namespace}/${uid}`)),
  );
}

/** A label alone makes no pod part of a CNF: its owners must lead to the Deployment. */
export async function findCnf(client: Reader, key: string): Promise<Cnf> {
  const selector = selectorOf(key);
  if (!selector.labels) return { deployments: [], pods: [] };
  // Owners are older than what they own, so reading upwards cannot miss a link.
  const pods = await client.list(Pod, selector);
  const replicaSets = await client.listMetadata(ReplicaSet, selector);
  const deployments = await client.list(Deployment, selector);
  return {
    deployments,
    pods: controlledBy(controlledBy(deployments, replicaSets), pods).filter(isLive),
  };
}

function anyCase<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodType<z.output<z.ZodObject<Shape>>> {
  return z
    .record(z.string(), z.unknown())
    .transform((fields): unknown =>
      Object.fromEntries(Object.entries(fields).map(([key, value]) => [key.toLowerCase(), value])),
    )
    .pipe(z.object(shape) as z.ZodType<z.output<z.ZodObject<Shape>>>);
}

const attachments = anyCase({
  interface: z.array(anyCase({ name: z.string().optional(), interface: z.string().default("") })),
});

/** Resolves network names by the annotation on a Deployment's pod template. */
export function interfacesOf({ metadata, spec }: CnfDeployment): (network: string) => string {
  const known = parseJson(attachments, spec?.template.metadata?.annotations?.[NETWORKS]);
  const where = `${NETWORKS} on the pod template of Deployment ${keyOf(metadata)}`;
  return (network) => {
    if (!known) throw new TerminalError(`The annotation ${where} is missing or malformed`);
    const found = known.interface.find(({ name }) => name === network);
    if (!found)
      throw new TerminalError(`No matched network in annotation: ${network}. Add it to ${where}`);
    if (!INTERFACE.test(found.interface))
      throw new TerminalError(`The network ${network} has no valid interface name in ${where}`);
    return found.interface;
  };
}

/** Opens sessions, and remembers each pod's login for as long as its password is unchanged. */
export class Dialer {
  readonly #settings: Settings;
  readonly #logins = new Map<string, Login>();

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  /** The caller closes the session. Secrets are read each time, so rotating them needs nothing. */
  async open(
    { client, signal }: Pick<Context, "client" | "signal">,
    { metadata, status }: CnfPod,
  ): Promise<Session> {
    const { namespace, labels, uid } = metadata;
    const ip = status?.podIP ?? "";
    if (!isIP(ip)) throw new Error("it has no IP address");
    const read = async (label: string, field: string): Promise<[string, string]> => {
      const name = labels?.[label];
      if (!name) throw new Error(`it needs the label ${label}, naming a Secret with ${field}`);
      const secret = await client.get(Secret, { namespace, name });
      const value = secret?.data?.[field];
      if (!value) throw new Error(`the Secret ${name} must exist and have the key ${field}`);
      return [Buffer.from(value, "base64").toString(), secret.metadata.resourceVersion];
    };
    const [ca] = await read("cnf-cert-secret", "ca.crt");
    const [password, version] = await read("cnf-account-secret", "password");
    const { port, requestTimeout: timeoutMs } = this.#settings;
    const serverName = `${ip.replace(/[.:]/g, "-")}.${namespace}.pod.cluster.local`;
    const endpoint = { ip, port, serverName, ca, password, timeoutMs };
    return new Session(endpoint, this.#loginOf(`${uid}/${version}`), signal);
  }

  #loginOf(id: string): Login {
    if (this.#logins.size >= MAX_LOGINS) this.#logins.clear();
    const login = this.#logins.get(id) ?? {};
    this.#logins.set(id, login);
    return login;
  }
}
