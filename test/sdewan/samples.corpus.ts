import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { KINDS } from "../../controllers/sdewan/kinds.ts";
import { crdOf, Service } from "../../operator/index.ts";
import { waitFor } from "../support/cluster.ts";
import { useSdewan } from "./harness.ts";

const h = useSdewan();

async function read(folder: string): Promise<any[]> {
  const dir = join(process.env.CORPUS!, "sdewan", folder);
  const texts = await Promise.all(
    (await readdir(dir)).map((file) => readFile(join(dir, file), "utf8")),
  );
  return texts.flatMap((text) => parseAllDocuments(text).flatMap((one) => one.toJS() ?? []));
}

function fieldsOf(schema: any, path = ""): string[] {
  const below = Object.entries({
    ...schema.properties,
    ...(schema.items && { "[]": schema.items }),
  });
  return [
    `${path}:${schema.type}`,
    ...below.flatMap(([name, field]) => fieldsOf(field, `${path}.${name}`)),
  ];
}

const REFUSED: Record<string, RegExp> = {
  FirewallZone: /metadata.name: .*at most 11/,
  FirewallRule: /spec.src: .*at most 11/,
  FirewallForwarding: /spec.src: .*at most 11/,
  FirewallSNAT: /spec.src: .*at most 11/,
  FirewallDNAT: /spec.src: .*at most 11/,
  CNFNAT: /spec.dest_ip: it or dest_port must be set/,
  SdewanApplication: /metadata.name: .*only letters and digits/,
};

/** The collection that each sample lands in, and how the object there differs from its spec. */
const remote = (spec: any) => ({ remote: undefined, gateway: spec.remote });
const members = [2, 3].map((n) => ({ interface: `net${n - 1}`, metric: `${n}`, weight: `${n}` }));
const APPLIED: Record<string, [string, ((spec: any) => object)?]> = {
  CNFRoute: ["route/routes"],
  CNFRouteRule: ["rule/rules", () => ({ not: undefined, flag: true })],
  IpsecHost: ["ipsec/remotes", remote],
  IpsecSite: ["ipsec/remotes", remote],
  IpsecProposal: ["ipsec/proposals"],
  Mwan3Policy: ["mwan3/policies", () => ({ members })],
  Mwan3Rule: ["mwan3/rules"],
};

test("our CRDs keep every field of the original ones", async () => {
  const originals = await read("crds");
  expect(originals).toHaveLength(KINDS.length);
  const fields = (crd: any) => fieldsOf(crd.spec.versions[0].schema.openAPIV3Schema);
  for (const original of originals) {
    const ours = KINDS.map(crdOf).find(
      ({ metadata }: any) => metadata.name === original.metadata.name,
    );
    expect(fields(ours)).toEqual(expect.arrayContaining(fields(original)));
  }
});

test("under the original CRDs, each sample is applied or refused for its known fault", async () => {
  await h.cluster.apply((await read("crds")).map(({ status: _status, ...crd }) => crd));
  for (const kind of KINDS) await waitFor(() => h.cluster.client.list(kind));
  await h.start();
  const site = await h.site({ namespace: "default", purpose: "cnf1" });
  const cnf1 = await site.addPod();
  const cnf3 = await (await h.site({ namespace: "default", purpose: "cnf3" })).addPod();
  const foo = await h.cluster.client.create(Service, {
    metadata: { namespace: "default", name: "foo" },
    spec: { ports: [{ port: 8866 }] },
  });
  const samples = await read("samples");
  expect(samples).toHaveLength(17);
  for (const { kind, metadata, spec } of samples) {
    const created = site.create(kind, metadata.name, spec ?? {}, metadata);
    await (REFUSED[kind] ? expect(created).rejects.toThrow(REFUSED[kind]) : created);
  }
  for (const { kind, metadata, spec } of samples.filter((one) => APPLIED[one.kind])) {
    const [collection, changes] = APPLIED[kind]!;
    const { name } = (await site.reaches(kind, metadata.name)).metadata;
    const { store } = kind === "CNFRoute" ? cnf3 : cnf1;
    expect(store.find(collection, name)).toEqual({ ...spec, ...changes?.(spec), name });
  }
  await site.reaches("CNFNAT", "cnfservice-samplenat");
  expect(cnf1.store.objects("nat/nats")).toMatchObject([
    { dest_ip: foo.spec?.clusterIP, dest_port: "8866", src_dport: "8080" },
  ]);

  await h.start({}, { crds: true });
  for (const { kind, metadata, spec } of samples.filter((one) => APPLIED[one.kind]))
    expect((await site.get(kind, metadata.name)).spec).toEqual(spec);
});
