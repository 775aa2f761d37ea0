/**
 * What we must remember about a pod and cannot read back from it. It lives in a ConfigMap in the
 * operator's namespace: had Redis lost it, we could only skip a restart or drop every tunnel.
 */
import { createHash } from "node:crypto";
import * as z from "zod";
import {
  ConfigMap,
  type Context,
  keyOf,
  type ObjectMeta,
  parseJson,
  refOf,
} from "../../operator/index.ts";
import { SERVICES } from "./collections.ts";

const CNF_LABEL = "sdewan.kubeloop.io/cnf";

/** A service to restart, or `iptables`: the rules to write again after a firewall restart. */
const debt = z.enum([...SERVICES, "iptables"]);
export type Debt = z.output<typeof debt>;

const contents = z.object({ owed: z.array(debt), certificates: z.record(z.string(), z.string()) });

export class Journal {
  readonly owed: Set<Debt>;
  /** By object id, a digest of the certificates that the pod is known to hold. */
  readonly certificates: Map<string, string>;
  readonly #store: (text: string) => Promise<unknown>;
  #stored: string;

  constructor(text: string | undefined, store: (text: string) => Promise<unknown>) {
    const { owed = [], certificates = {} } = parseJson(contents, text) ?? {};
    this.owed = new Set(owed);
    this.certificates = new Map(Object.entries(certificates));
    this.#store = store;
    this.#stored = this.#text();
  }

  /** Writes only if something has changed. */
  async save(): Promise<void> {
    const text = this.#text();
    if (text !== this.#stored) await this.#store(text);
    this.#stored = text;
  }

  #text(): string {
    const certificates = Object.fromEntries(this.certificates);
    return JSON.stringify({ owed: [...this.owed].sort(), certificates });
  }
}

/** Reads the journals of the run's CNF, and deletes those of pods that it no longer has. */
export async function openJournals(
  { client, key }: Context,
  namespace: string,
  pods: readonly ObjectMeta[],
): Promise<(pod: ObjectMeta) => Journal> {
  const nameOf = ({ uid }: ObjectMeta): string => `sdewan-pod-${uid}`;
  // By purpose and not by key, so that journals are still found when `crossNamespace` changes.
  const cnf = refOf(key);
  const labels = { [CNF_LABEL]: createHash("sha256").update(cnf.name).digest("hex").slice(0, 32) };
  const stored = await client.list(ConfigMap, { namespace, labels });
  for (const { metadata, data } of stored) {
    if (cnf.namespace && cnf.namespace !== refOf(data?.pod ?? "").namespace) continue;
    if (!pods.some((pod) => nameOf(pod) === metadata.name))
      await client.delete(ConfigMap, { namespace, name: metadata.name });
  }
  return (pod) => {
    const metadata = { namespace, name: nameOf(pod), labels };
    const text = stored.find((one) => one.metadata.name === metadata.name)?.data?.journal;
    return new Journal(text, (journal) =>
      client.apply(ConfigMap, { metadata, data: { pod: keyOf(pod), journal } }),
    );
  };
}
