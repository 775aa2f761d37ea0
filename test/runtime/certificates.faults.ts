import { copyFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { issueInto, registerWebhooks } from "../../cli/cluster/install.ts";
import { ValidatingWebhookConfiguration, Secret, validate } from "../../operator/index.ts";
import { forTest, metric, sharedCluster, waitFor } from "../support/cluster.ts";
import { tcpProxy } from "../support/proxies.ts";
import { postReview, reviewOf } from "../support/reviews.ts";
import { stage, thingKind } from "../support/things.ts";

const cluster = sharedCluster();
const { client } = cluster;
const Thing = thingKind();
const EXPIRY = "kubeloop_certificate_expiry_timestamp_seconds";

test("two replicas rotate their certificate twice under load, and no review fails", async () => {
  let reviews = 0;
  const s = await stage(
    cluster,
    Thing,
    {},
    {
      webhooks: [
        validate(Thing, () => {
          reviews += 1;
        }),
      ],
    },
  );
  const runtime = {
    functions: ["admission"],
    tlsDir: undefined,
    tlsSecret: "tls",
    tlsLifetime: "24s",
  };
  const { operator } = await cluster.install(s.definition, { runtime });
  await s.create("a");
  await client.create(Secret, { metadata: { namespace: operator.namespace, name: "tls" } });
  const replicas = await Promise.all([s.start(runtime), s.start(runtime)]);
  const service = await forTest(
    tcpProxy(...replicas.map((replica) => replica.runtime.admissionPort)),
  );
  await registerWebhooks(client, operator, { url: `https://127.0.0.1:${service.port}` });
  const bundle = async () =>
    (await client.get(ValidatingWebhookConfiguration, { name: s.name }))?.webhooks?.[0]
      ?.clientConfig.caBundle;
  await waitFor(bundle);
  await waitFor(() => s.edit("a", -1));

  const served = replicas.map(() => new Set<number>());
  for (let n = 0; served.some(({ size }) => size < 3); n++) {
    const before = reviews;
    await s.edit("a", n);
    expect(reviews).toBeGreaterThan(before);
    // The API server keeps its connections, so also shake hands afresh with what it trusts now.
    const ca = Buffer.from((await bundle())!, "base64").toString();
    for (const [index, replica] of replicas.entries()) {
      const review = reviewOf(Thing, { metadata: {}, spec: {} });
      expect(
        (await postReview({ ...replica, ca }, "/webhooks/validate-things", review)).status,
      ).toBe(200);
      served[index]!.add(await metric(replica.url, EXPIRY));
    }
  }
}, 150_000);

test("a mounted certificate is picked up, and a pair caught halfway is not", async () => {
  const s = await stage(cluster, Thing, {}, { webhooks: [validate(Thing)] });
  const admission = await s.start({ functions: ["admission"] });
  const { tlsDir } = admission.runtime;
  const review = (ca: string) =>
    postReview(
      { ...admission, ca },
      "/webhooks/validate-things",
      reviewOf(Thing, { metadata: {}, spec: {} }),
    );
  const renewed = await issueInto(join(tlsDir, "next"));
  await copyFile(join(tlsDir, "next/tls.crt"), join(tlsDir, "tls.crt"));
  await waitFor(() =>
    admission.logs.some(({ msg }) => String(msg).includes("Keeping the present certificate")),
  );
  expect((await review(admission.ca)).status).toBe(200);
  await copyFile(join(tlsDir, "next/tls.key"), join(tlsDir, "tls.key"));
  expect((await waitFor(() => review(renewed))).status).toBe(200);
});
