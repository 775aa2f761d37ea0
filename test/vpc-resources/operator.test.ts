import { json } from "node:stream/consumers";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { appliedConditions } from "../../controllers/vpc-resources/conditions.ts";
import { ledgers } from "../../controllers/vpc-resources/ledger.ts";
import { ADDRESS, HANDOVER, NODES } from "../../controllers/vpc-resources/names.ts";
import { inState } from "../../controllers/vpc-resources/pool.ts";
import { Node, Pod } from "../../operator/index.ts";
import { forTest, ownValkey, redisClient, storeOf, unique, waitFor } from "../support/cluster.ts";
import { apiProxy, refuse } from "../support/proxies.ts";
import { ONE, REQUESTING, WINDOWS } from "./fixtures.ts";
import {
  addressOf,
  COOL_MS,
  cluster,
  ec2,
  join,
  kube,
  operator,
  reevaluations,
  run,
  runsOf,
} from "./world.ts";

const ASSIGN = "AssignPrivateIpAddresses";

describe("as installed", () => {
  beforeAll(async () => {
    await run();
    await waitFor(() => runsOf(HANDOVER).length > 0);
    await admitting(true);
    await waitFor(async () => !(await forged()));
  });

  const limitsOf = async (spec?: object, metadata?: object) =>
    (await kube.createPod(unique("pod"), spec, metadata)).spec?.containers[0]?.resources?.limits;
  const admitting = (on: boolean) => waitFor(async () => !!(await limitsOf()) === on);
  const forge = () => kube.createPod(unique("pod"), {}, { annotations: { [ADDRESS]: "1.1.1.1" } });
  const forged = () => forge().then(Boolean, () => false);

  test("the old Deployment stops admission and allocation, and its deletion resumes them", async () => {
    const node = await join();
    const { spec } = await kube.createPod("first");
    expect(spec?.containers[0]?.resources).toEqual({ requests: ONE, limits: ONE });
    await kube.bind("first", node.name);
    const first = await waitFor(() => kube.annotationOf("first"));
    expect(node.instance.addresses.map((address) => `${address}/19`)).toContain(first);
    expect(await kube.capacityOf(node.name)).toBe("9");
    await waitFor(() => kube.eventOn("first", "ResourceAllocated"));
    await waitFor(() => kube.eventOn(node.name, "ControllerVersionNotice"));
    await node.warm();

    const before = reevaluations().length;
    await kube.startOldController();
    await waitFor(async () => !(await node.ledger()));
    await admitting(false);
    expect(await forged()).toBe(true);
    const calls = ec2.calls.length;
    await kube.runPod("second", node.name);
    expect(await waitFor(() => kube.eventOn("second", "IpamOff"))).toContain(
      "kube-system/vpc-resource-controller",
    );
    expect(await kube.eventOn("first", "IpamOff")).toBeUndefined();
    expect(await kube.annotationOf("second")).toBeUndefined();
    expect(ec2.calls).toHaveLength(calls);
    expect(await kube.capacityOf(node.name)).toBe("9");

    await kube.stopOldController();
    await admitting(true);
    expect(await waitFor(() => kube.annotationOf("second"))).not.toBe(first);
    expect(await kube.annotationOf("first")).toBe(first);

    const runs = runsOf(HANDOVER).length;
    await kube.configure({ unrelated: "edit" });
    await waitFor(() => runsOf(HANDOVER).length > runs);
    expect(reevaluations().slice(before)).toMatchObject([
      { before: { ipamEnabled: true }, now: { ipamEnabled: false, oldControllerPresent: true } },
      { before: { ipamEnabled: false }, now: { ipamEnabled: true } },
    ]);
  });

  test("a pod that waits while the ConfigMap says off is told which key to set", async () => {
    await kube.configure({ "enable-windows-ipam": "false" });
    await kube.runPod("early", (await join()).name);
    expect(await waitFor(() => kube.eventOn("early", "IpamOff"))).toMatch(
      /enable-windows-ipam .* kube-system\/amazon-vpc-cni/,
    );
    await kube.configure();
    await addressOf("early");
    await admitting(true);
  });

  test("only Windows pods on the pod network get the resource", async () => {
    const containers = [{ name: "a", image: "a", resources: { limits: { cpu: "1" } } }];
    expect(await limitsOf({ containers })).toEqual({ cpu: "1", ...ONE });
    expect(await limitsOf({ nodeSelector: { "beta.kubernetes.io/os": "windows" } })).toEqual(ONE);
    expect(await limitsOf({ nodeSelector: undefined, os: { name: "windows" } })).toEqual(ONE);
    expect(await limitsOf({}, { namespace: "kube-system" })).toEqual(ONE);
    const later = [
      { name: "a", image: "a" },
      { name: "b", image: "b", resources: { limits: ONE } },
    ];
    const labels = { "eks.amazonaws.com/fargate-profile": "any" };
    for (const [spec, metadata] of [
      [{ containers: later }],
      [{ hostNetwork: true }],
      [{ nodeSelector: undefined }],
      [{}, { labels }],
    ])
      expect(await limitsOf(spec, metadata)).toBeUndefined();
  });

  test("nobody but the workers may write the annotation", async () => {
    await expect(forge()).rejects.toThrow(`${ADDRESS} is written once the pod has a node`);
    await kube.createPod("guarded");
    await expect(kube.annotate("guarded", "10.0.0.1/19")).rejects.toThrow("allowedUsers");
    await kube.bind("guarded", (await join()).name);
    await addressOf("guarded");
    await expect(kube.annotate("guarded", null)).rejects.toThrow("allowedUsers");
    await expect(kube.annotate("guarded", "10.0.0.1/19", "status")).rejects.toThrow("allowedUsers");
    expect((await kube.finish("guarded")).status?.phase).toBe("Succeeded");
  });

  test("a finished pod's address cools before its next pod, and late addresses wait to be listed", async () => {
    ec2.lateMs = 700;
    const node = await join(ec2.launch({ type: "t3.small" }));
    for (const pod of ["a", "b", "c"]) await kube.runPod(pod, node.name);
    const freed = await addressOf("a");
    expect(Date.now()).toBeGreaterThanOrEqual(node.instance.shown[0]!.from);
    ec2.lateMs = 0;
    await addressOf("c");
    await kube.runPod("d", node.name);
    expect(await waitFor(() => kube.eventOn("d", "ResourceAllocationFailed"))).toContain("All 3");
    const finishedAt = Date.now();
    await kube.finish("a");
    expect(await addressOf("d")).toBe(freed);
    expect(Date.now() - finishedAt).toBeGreaterThanOrEqual(COOL_MS);
    expect(ec2.actionsOn(node.instance).filter((action) => action === ASSIGN)).toHaveLength(1);
  });

  test("warm addresses are served while EC2 throttles, and the pool then refills", async () => {
    const node = await join();
    await node.warm();
    ec2.fault = ({ instance }) => instance === node.instance && "RequestLimitExceeded";
    for (const pod of ["e", "f", "g"]) {
      await kube.runPod(pod, node.name);
      await addressOf(pod);
    }
    expect((await fetch(`${operator.url}/healthz/health-ipv4-provider`)).status).toBe(200);
    ec2.fault = () => undefined;
    await node.warm();
    expect(node.instance.addresses).toHaveLength(6);
  });

  test("an Assign whose answer is lost is not repeated, and a refused Unassign is", async () => {
    const [lost, spare] = [ec2.launch(), ec2.launch({ held: 6 })];
    let refusals = 0;
    ec2.fault = ({ action, instance }) =>
      action === ASSIGN
        ? instance === lost && "lost"
        : instance === spare && action.startsWith("Unassign") && !refusals++ && "InternalError";
    const [one, other] = await Promise.all([join(lost), join(spare)]);
    await one.warm();
    await waitFor(() => spare.addresses.length === 3);
    await other.warm();
    expect(ec2.actionsOn(lost).filter((action) => action === ASSIGN)).toHaveLength(1);
    expect(refusals).toBe(2);
  });

  test("lasting failures become Events on the node, and advertise nothing", async () => {
    const [denied, subnet] = [ec2.launch(), ec2.subnet(2)];
    ec2.fault = ({ instance }) => instance === denied && "UnauthorizedOperation";
    const cases = [
      [denied, "Unauthorized", "ec2:DescribeInstances", undefined],
      [ec2.launch({ type: "z9.new" }), "Unsupported", "instance type", undefined],
      [ec2.launch({ subnet }), "SubnetFull", subnet.id, "9"],
    ] as const;
    for (const [instance, reason, words, capacity] of cases) {
      const { name } = await join(instance);
      expect(await waitFor(() => kube.eventOn(name, reason))).toContain(words);
      await kube.runPod(name, name);
      if (capacity) await addressOf(name);
      else await waitFor(() => kube.eventOn(name, "ResourceAllocationFailed"));
      expect(await kube.capacityOf(name)).toBe(capacity);
    }
    expect(ec2.actionsOn(denied)).toEqual(["DescribeInstances"]);
  });

  test("a node follows its instance: late, with prefixes, twice named, and terminated", async () => {
    const instance = ec2.launch({ prefixes: 7 });
    let asked = 0;
    ec2.fault = (call) => call.instance === instance && !asked++ && "InvalidInstanceID.NotFound";
    const node = await join(instance);
    await node.warm(2);
    const lose = { status: { capacity: { [ADDRESS]: null } } };
    await cluster.client.patch(Node, node, lose, { subresource: "status" });
    expect(await waitFor(() => kube.capacityOf(node.name))).toBe("9");

    await kube.join("twin", instance.id);
    expect(await waitFor(() => kube.eventOn("twin", "InstanceConflict"))).toContain(node.name);
    await kube.leave("twin");
    await cluster.client.delete(Node, node);
    await waitFor(async () => !(await node.ledger()));

    const next = ec2.launch();
    await kube.join(node.name, next.id);
    const ledger = () => node.store.shared(ledgers, next.id).get();
    await waitFor(async () => inState((await ledger())!.addresses, "warm").length === 3);
    next.state = "terminated";
    await kube.runPod("doomed", node.name);
    expect(next.addresses).toContain(await addressOf("doomed"));
    await waitFor(async () => !(await ledger()));
  });

  test("an unmanaged node costs no EC2 call", async () => {
    const instance = ec2.launch();
    await kube.join("penguin", instance.id, { "kubernetes.io/os": "linux" });
    await waitFor(() => runsOf(NODES, "penguin").length > 0);
    expect(ec2.actionsOn(instance)).toEqual([]);
    await cluster.client.patch(Node, { name: "penguin" }, { metadata: { labels: WINDOWS } });
    await waitFor(() => instance.addresses.length === 3);
  });

  test("a ledger rolled back past an Unassign hands out nothing that has left", async () => {
    const node = await join();
    await node.warm();
    const old = await node.ledger();
    const runs = runsOf(NODES, node.name).length;
    await kube.configure({ "warm-ip-target": "1" });
    await waitFor(async () => node.instance.addresses.length === 1);
    await waitFor(() => runsOf(NODES, node.name).length > runs);
    await node.store.shared(ledgers, node.instance.id).set(old);
    node.instance.subnet.free.splice(0, 50);
    await kube.runPod("after-rollback", node.name);
    const address = await addressOf("after-rollback");
    expect(node.instance.addresses).toContain(address);
  });
});

describe("behind a faulty API server", () => {
  async function start() {
    await operator?.stop();
    ec2.fault = () => undefined;
    for (const { metadata } of await cluster.client.listMetadata(Node))
      await cluster.client.delete(Node, metadata);
    await kube.configure();
    const [proxy, valkey] = await Promise.all([
      forTest(apiProxy(cluster.address)),
      ownValkey(cluster, ["enable-debug-command local"]),
    ]);
    await run({ ...proxy.runtime, redisUrl: valkey.url, functions: ["bridge", "worker"] });
    onTestFinished(() => operator.stop());
    await waitFor(() => runsOf(HANDOVER).length > 0);
    return { proxy, valkey };
  }

  test("a flip whose node listing fails once still reaches every node, and an unreadable condition changes nothing", async () => {
    const { proxy } = await start();
    const nodes = await Promise.all([join(), join(), join()]);
    for (const node of nodes) await node.warm();

    proxy.intercept = (it) =>
      !it.isWatch && it.url.pathname.includes("/deployments/") && refuse(it, 500);
    await kube.configure({ poke: "1" });
    await kube.runPod("unsure", nodes[0].name);
    for (const runs of [() => runsOf(HANDOVER), () => runsOf(NODES, nodes[0].name)])
      await waitFor(() => runs().some(({ outcome }) => outcome === "error"));
    expect(reevaluations()).toHaveLength(1);
    expect(await nodes[0].count("warm")).toBe(3);
    proxy.intercept = () => false;
    await addressOf("unsure");
    await nodes[0].warm();

    let listings = 0;
    proxy.intercept = (it) =>
      it.url.pathname === "/api/v1/nodes" &&
      it.response.req.headers.accept?.includes("PartialObjectMetadata") &&
      !listings++ &&
      refuse(it, 500);
    await kube.startOldController();
    for (const node of nodes) await waitFor(async () => !(await node.ledger()));
    await kube.stopOldController();
    expect(reevaluations().slice(1, 3)).toMatchObject(
      Array(2).fill({ before: { ipamEnabled: true }, now: { ipamEnabled: false } }),
    );
  });

  test("a refused patch keeps its reservation, odd pods are reported, and an emptied Redis is rebuilt", async () => {
    const { proxy, valkey } = await start();
    const node = await join();
    await node.warm();
    proxy.intercept = (it) =>
      it.method === "PATCH" && it.url.pathname.endsWith("/stuck") && refuse(it, 500);
    await kube.runPod("stuck", node.name);
    await kube.runPod("behind", node.name);
    const held = await addressOf("behind");
    expect(await node.count("used")).toBe(2);
    expect(await kube.eventOn("stuck", "ResourceAllocated")).toBeUndefined();
    await kube.deletePod("stuck");
    await waitFor(async () => (await node.count("used")) === 1);

    const showing = (address: string) => ({ annotations: { [ADDRESS]: `${address}/19` } });
    const bound = { nodeName: node.name };
    await kube.createPod("unasked", bound);
    await kube.createPod("copy", bound, showing(held));
    await kube.createPod("foreign", bound, showing("192.0.2.1"));
    await waitFor(() => kube.eventOn("unasked", "ResourceNotRequested"));
    await waitFor(() => kube.eventOn("copy", "AddressConflict"));
    await waitFor(() => kube.eventOn("foreign", "AddressNotOnInterface"));

    const flushedAt = Date.now();
    await redisClient(valkey.url).flushall();
    await kube.runPod("rebuilt", node.name);
    expect(await addressOf("rebuilt")).not.toBe(held);
    await node.warm();
    expect(await node.count("used")).toBe(2);
    expect((await node.ledger())?.readAt).toBeGreaterThan(flushedAt);
  });

  test("a patch that outlives its reservation in a failover gives no address to two pods", async () => {
    const { proxy, valkey } = await start();
    // The oldest pod gets the first free address, and this one is bound only after the failover.
    await kube.createPod("elder", { containers: REQUESTING });
    const node = await join();
    await node.warm();
    const replicated = await node.ledger();
    let delayed: Promise<any> | undefined;
    proxy.intercept = (it) => {
      if (it.method !== "PATCH" || !it.url.pathname.endsWith("/younger")) return false;
      if (delayed) return refuse(it, 504);
      delayed = json(it.response.req).finally(() => refuse(it, 504));
      return true;
    };
    await kube.runPod("younger", node.name);
    const patch = await waitFor(() => delayed);
    await operator.stop();

    await node.store.shared(ledgers, node.instance.id).set(replicated);
    await redisClient(valkey.url).call("DEBUG", "CHANGE-REPL-ID");
    await kube.bind("elder", node.name);
    // An Event follows each allocation, so this delivers the patch between the two pods' turns.
    let landing: Promise<unknown> | undefined;
    proxy.intercept = (it) => {
      if (landing || it.method !== "POST" || !it.url.pathname.endsWith("/events")) return false;
      landing = cluster.client
        .patch(Pod, { namespace: "default", name: "younger" }, patch)
        .then(
          () => "landed",
          (error) => error.status,
        )
        .finally(() => refuse(it, 500));
      return true;
    };
    await run({ ...proxy.runtime, redisUrl: valkey.url, functions: ["bridge", "worker"] });
    const elder = await addressOf("elder");
    expect(patch.metadata.annotations[ADDRESS]).toBe(`${elder}/19`);
    expect(await addressOf("younger")).not.toBe(elder);
    expect(await landing).toBe(409);
  });

  test("admission falls back on the applied conditions and then on a warning; checks follow Redis", async () => {
    const { proxy, valkey } = await start();
    const store = await storeOf(cluster, operator.operator.name, valkey.url);
    await waitFor(() => store.shared(appliedConditions, undefined).get());
    await operator.stop();
    proxy.intercept = (it) => it.url.pathname.endsWith("/deployments") && refuse(it, 403);
    await run({ ...proxy.runtime, redisUrl: valkey.url, functions: ["admission"] });
    const requested = async () => {
      const { metadata } = await kube.createPod(unique("pod"));
      return !!(await cluster.client.get(Pod, metadata))?.spec?.containers[0]?.resources?.limits;
    };
    const check = async (name: string) => (await fetch(`${operator.url}/healthz/${name}`)).status;
    await waitFor(requested);
    await waitFor(async () => (await check("health-deploy-controller")) === 200);

    await valkey.stop();
    expect(await requested()).toBe(false);
    const names = ["health-deploy-controller", "health-root-manager-ping", "health-other"];
    expect(await Promise.all(names.map(check))).toEqual([500, 200, 404]);
  });
});
