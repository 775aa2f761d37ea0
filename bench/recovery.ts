import { waitFor } from "../cli/testing.ts";
import { type Contender, type Name, preparePepr } from "./contender.ts";
import { median, ratio } from "./report.ts";
import { interleave, pluck, type Suite } from "./suite.ts";
import { Field, newTag } from "./widgets.ts";

const recovery: Suite = async (bench) => {
  const field = await Field.open(bench, 10_000);
  await preparePepr(field.cluster);
  const tag = newTag();
  const first = field.spawn("kubeloop", tag);
  await field.converge(first, tag);
  await field.idle();
  await first.kill();

  // Every contender is killed with -9 after its turn, so each starts after a crash, from a cold process.
  const restart = (name: Name) => async (): Promise<{ ms: number; others: number }> => {
    let contender: Contender | undefined;
    let starting: Promise<void> | undefined;
    const [ms = NaN] = await field.editLatencies(1, "w5000", () => {
      contender = field.spawn(name, tag, undefined, { countNames: true });
      starting = contender.start();
    });
    await starting;
    await field.editLatencies(1, "w5000");
    if (name === "kubeloop") await field.idle();
    const { reconciled = NaN } = (await contender?.usage()) ?? {};
    await contender?.kill();
    return { ms, others: reconciled - 1 };
  };
  const restarts = await interleave(bench.rounds, {
    kubeloop: restart("kubeloop"),
    pepr: restart("pepr"),
    informer: restart("informer"),
  });
  const [handled, others] = [
    pluck(restarts, ({ ms }) => ms),
    pluck(restarts, (sample) => sample.others),
  ];

  await field.installation.registerWebhooks();
  await Promise.all([
    field.spawn("kubeloop", tag, ["admission"]).start(),
    field.spawn("kubeloop", tag, ["worker"]).start(),
  ]);
  const failover = { normal: [] as number[], "after the kills": [] as number[] };
  for (let round = 0; round < bench.rounds; round++) {
    const standby = field.spawn("kubeloop", tag, ["bridge"]);
    await standby.start();
    // The bridge that starts last takes the lease.
    const doomed = field.spawn("kubeloop", tag, ["bridge", "worker"]);
    await doomed.start();
    await waitFor(async () => (await field.store.presence.workers()).length >= 2);
    failover.normal.push(median(await field.editLatencies(100)));
    await field.idle();
    await doomed.kill();
    failover["after the kills"].push(...(await field.editLatencies(1)));
    await standby.kill();
  }

  return [
    {
      name: "kill -9 at 10,000 objects, edit one, start again: handled after",
      unit: "ms",
      samples: handled,
      checks: [ratio(handled, "kubeloop", "pepr", { atMost: 0.5 })],
    },
    {
      name: "...and other objects reconciled",
      unit: "runs",
      samples: others,
      checks: [{ label: "kubeloop", value: median(others.kubeloop ?? []), atMost: 0 }],
    },
    {
      name: "Kill the active bridge and one of two workers, then edit",
      unit: "ms",
      samples: failover,
      checks: [ratio(failover, "after the kills", "normal", { atMost: 20 })],
    },
  ];
};

export default recovery;
