// How the benchmark drives a contender. Each writes `status.observedGeneration` and its own tag,
// so one set of objects serves every sample.
export const config = JSON.parse(process.argv[2]);

export const PATH = `/apis/bench.example.com/v1/namespaces/${config.namespace}/widgets`;

const reconciled = new Set();
let [writes, doneAt] = [0, 0];

/** The status that a widget should have, or nothing if it has it. */
export function wantedStatus({ metadata, status }) {
  if (config.countNames) reconciled.add(metadata.name);
  const wanted = { observedGeneration: metadata.generation, tag: config.tag };
  const same =
    status?.observedGeneration === wanted.observedGeneration && status.tag === wanted.tag;
  return same ? undefined : wanted;
}

export function wrote() {
  doneAt = Date.now();
  if (++writes === config.count) process.send({ type: "converged" });
}

/** Reports that the code is loaded, and starts on the word. */
export function whenTold(start) {
  process.on("disconnect", () => process.exit());
  process.on("message", (type) => {
    if (type === "start") return void start().then(() => process.send({ type: "started" }));
    const { user, system } = process.cpuUsage();
    process.send({
      type: "usage",
      reconciled: reconciled.size,
      doneAt,
      cpuMs: (user + system) / 1000,
      rssMiB: process.memoryUsage.rss() / 2 ** 20,
    });
  });
  process.send({ type: "loaded" });
}
