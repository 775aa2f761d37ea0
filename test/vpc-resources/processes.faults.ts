import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { EC2 } from "@aws-sdk/client-ec2";
import envPaths from "env-paths";
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { findProgram } from "../../cli/cluster/binaries.ts";
import { apiFor } from "../../cli/cluster/control-plane.ts";
import { Daemon, freePort } from "../../cli/cluster/daemon.ts";
import { startCluster, type TestCluster } from "../../cli/testing.ts";
import definition from "../../controllers/vpc-resources/index.ts";
import { ledgers } from "../../controllers/vpc-resources/ledger.ts";
import { addressOf, type PodObject } from "../../controllers/vpc-resources/objects.ts";
import { inState } from "../../controllers/vpc-resources/pool.ts";
import { watchBatches } from "../../kube/list-watch.ts";
import { hasFinished, Node, Pod } from "../../operator/index.ts";
import { seeded } from "../soak/random.ts";
import {
  forTest,
  ownValkey,
  redisClient,
  runOperator,
  spawnRun,
  storeOf,
  waitFor,
} from "../support/cluster.ts";
import { BRISK } from "../support/things.ts";
import { AWS_ENV, startEc2 } from "./ec2.ts";
import { actionsOf } from "./fixtures.ts";

const PATIENCE = { timeoutMs: 120_000 };
const SLOW = { timeout: 600_000 };

let cluster: TestCluster;
let kube: ReturnType<typeof actionsOf>;

beforeAll(async () => {
  cluster = await startCluster();
  kube = actionsOf(cluster.client);
  await kube.configure();
});
afterEach(async () => {
  for (const kind of [Pod, Node])
    for (const { metadata } of await cluster.client.listMetadata(kind))
      await cluster.client.delete(kind, metadata);
});
afterAll(() => cluster?.stop());

/** A bridge and admission in this process, and workers in processes of their own. */
async function fleet(settings: Record<string, unknown>, size: number) {
  const { url: redisUrl } = await ownValkey(cluster);
  const { runtime } = await runOperator(cluster, definition, {
    settings,
    runtime: { ...BRISK, redisUrl, functions: ["bridge", "admission"] },
  });
  const { name } = definition;
  const worker = () =>
    spawnRun({
      settings: { ...runtime, name, controllers: name, functions: "worker" },
      set: Object.fromEntries(
        Object.entries(settings).map(([key, value]) => [`${name}.${key}`, String(value)]),
      ),
      env: AWS_ENV,
    });
  const workers = Array.from({ length: size }, worker);
  await Promise.all(workers.map(({ ready }) => ready));
  const store = await storeOf(cluster, name, redisUrl);
  const warmOf = async (id: string) =>
    inState((await store.shared(ledgers, id).get())?.addresses ?? {}, "warm").sort();
  return { workers, worker, redisUrl, warmOf };
}

/** Follows every version of every pod, in order, so that even a brief clash is seen. */
async function watchForClashes() {
  const api = apiFor(cluster.address);
  const stop = new AbortController();
  const seen = {
    clashes: [] as string[],
    served: new Set<string>(),
    live: new Map<string, string>(),
  };
  const { resourceVersion } = (await kube.createPod("marker")).metadata;
  await kube.deletePod("marker");
  const source = { kind: Pod, selector: {}, metadataOnly: false };
  const options = { resourceVersion, seconds: 600, signal: stop.signal };
  void (async () => {
    for await (const events of watchBatches(api, source, options)) {
      for (const { type, object } of events) {
        if (type === "BOOKMARK") continue;
        const [{ uid }, address] = [object.metadata, addressOf(object as PodObject)];
        seen.live.delete(uid);
        if (!address || type === "DELETED" || hasFinished(object as PodObject)) continue;
        if ([...seen.live.values()].includes(address)) seen.clashes.push(address);
        seen.live.set(uid, address);
        seen.served.add(uid);
      }
    }
  })().catch((error) => stop.signal.aborted || seen.clashes.push(String(error)));
  onTestFinished(async () => {
    stop.abort();
    await api.close();
  });
  return seen;
}

test(
  "with workers killed and Redis emptied while pods churn, no address is shared or leaked",
  SLOW,
  async () => {
    const ec2 = await forTest(startEc2());
    Object.assign(ec2, { lateMs: 300, limit: { perSecond: 40, burst: 10 } });
    const settings = { ...ec2.settings, coolDownSeconds: 1, callsPerSecond: 50 };
    const { workers, worker, redisUrl, warmOf } = await fleet(settings, 3);
    const subnet = ec2.subnet();
    const instances = Array.from({ length: 6 }, () => ec2.launch({ subnet }));
    for (const { id } of instances) await kube.join(id, id);
    const seen = await watchForClashes();

    const livePods = async () => {
      const pods = (await cluster.client.list(Pod)).filter((pod) => !hasFinished(pod));
      for (const pod of pods.filter(addressOf)) {
        const instance = instances.find(({ id }) => id === pod.spec?.nodeName);
        expect(instance?.addresses).toContain(addressOf(pod));
      }
      return pods;
    };
    const random = seeded("churn");
    let churning = true;
    onTestFinished(() => void (churning = false));
    // Names are reused, so a new pod often follows one of the same name.
    const churn = (async () => {
      while (churning) {
        const slot = random.below(42);
        const name = `pod-${slot}`;
        const pod = (await livePods()).find(({ metadata }) => metadata.name === name);
        if (!pod) {
          await kube.deletePod(name);
          await kube.createPod(name);
          await kube.bind(name, instances[slot % instances.length]!.id);
        } else if (addressOf(pod) || random.below(10) === 0) {
          await (random.below(2) ? kube.finish(name) : kube.deletePod(name));
        }
      }
    })();

    const pick = seeded("victims");
    for (let kills = 0; kills < 9; kills++) {
      const goal = seen.served.size + 20;
      await Promise.race([churn, waitFor(() => seen.served.size >= goal, PATIENCE)]);
      const slot = kills < 3 ? kills : pick.below(3);
      workers[slot]!.process.kill("SIGKILL");
      workers[slot] = worker();
      if (kills === 4) await redisClient(redisUrl).flushall();
    }
    churning = false;
    await churn;

    await waitFor(async () => (await livePods()).every(addressOf), PATIENCE);
    for (const { metadata } of await livePods()) await kube.deletePod(metadata.name);
    await waitFor(async () => {
      expect(seen.live.size).toBe(0);
      for (const { id, addresses } of instances) {
        expect(addresses).toHaveLength(3);
        expect(await warmOf(id)).toEqual(addresses.toSorted());
      }
      return true;
    }, PATIENCE);
    expect(seen.clashes).toEqual([]);
  },
);

test("three workers share one limit on EC2 calls", SLOW, async () => {
  const ec2 = await forTest(startEc2());
  const { warmOf } = await fleet({ ...ec2.settings, callsPerSecond: 8, burst: 2 }, 3);
  const instances = Array.from({ length: 15 }, () => ec2.launch());
  const startedAt = Date.now();
  await Promise.all(instances.map(({ id }) => kube.join(id, id)));
  for (const { id } of instances)
    await waitFor(async () => (await warmOf(id)).length === 3, PATIENCE);
  const early = ec2.calls.filter(({ at }, n) => n > 2 + ((at - startedAt) / 1000) * 8);
  expect(early).toEqual([]);
});

/** Installs moto into the user's cache if need be, and serves it on loopback. */
async function startMoto() {
  const home = join(envPaths("kubeloop", { suffix: "" }).cache, "moto-5.1.22");
  const finished = join(home, "installed");
  if (!existsSync(finished)) {
    const micromamba = findProgram("micromamba") ?? process.env.MAMBA_EXE;
    if (!micromamba) throw new Error("Install micromamba, which this test uses to fetch moto.");
    const from = ["--override-channels", "--channel", "conda-forge"];
    await promisify(execFile)(micromamba, ["create", "-qy", "-p", home, ...from, "moto=5.1.22"]);
    await writeFile(finished, "");
  }
  const port = String(await freePort());
  const endpoint = `http://127.0.0.1:${port}`;
  vi.stubEnv("MOTO_EC2_LOAD_DEFAULT_AMIS", "false");
  const log = join(cluster.address.dir, "moto.log");
  const daemon = new Daemon(join(home, "bin/moto_server"), ["-H", "127.0.0.1", "-p", port], log);
  onTestFinished(() => daemon.stop());
  await daemon.start(async () => (await fetch(`${endpoint}/moto-api/`)).ok);
  return { endpoint, region: "us-east-1" };
}

test("against moto, a pool fills, serves a pod and shrinks again", SLOW, async () => {
  for (const [name, value] of Object.entries(AWS_ENV)) vi.stubEnv(name, value);
  const moto = await startMoto();
  const aws = new EC2(moto);
  onTestFinished(() => aws.destroy());
  const { Vpc } = await aws.createVpc({ CidrBlock: "192.168.0.0/16" });
  const { Subnet } = await aws.createSubnet({ VpcId: Vpc?.VpcId, CidrBlock: "192.168.0.0/19" });
  const { Instances } = await aws.runInstances({
    ImageId: "ami-12345678",
    InstanceType: "t3.medium",
    SubnetId: Subnet?.SubnetId,
    MinCount: 1,
    MaxCount: 1,
  });
  const { InstanceId: id = "", NetworkInterfaces = [] } = Instances![0]!;
  const listed = async () => {
    const NetworkInterfaceIds = [NetworkInterfaces[0]!.NetworkInterfaceId!];
    const answer = await aws.describeNetworkInterfaces({ NetworkInterfaceIds });
    const all = answer.NetworkInterfaces![0]!.PrivateIpAddresses!.filter((it) => !it.Primary);
    return [...new Set(all.map((it) => it.PrivateIpAddress!))].sort();
  };

  const { warmOf } = await fleet({ ...moto, coolDownSeconds: 1 }, 1);
  await kube.join("real", id);
  await kube.createPod("app");
  await kube.bind("app", "real");
  const annotation = await waitFor(() => kube.annotationOf("app"), PATIENCE);
  expect((await listed()).map((address) => `${address}/19`)).toContain(annotation);
  expect(await kube.capacityOf("real")).toBe("5");
  await waitFor(async () => (await listed()).length === 4, PATIENCE);
  await kube.deletePod("app");
  await waitFor(async () => (await listed()).length === 3, PATIENCE);
  expect(await warmOf(id)).toEqual(await listed());
});
