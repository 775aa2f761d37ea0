// Loaded into every process by `--without`: cuts one safeguard out of the built code as it is imported.
import { register } from "node:module";
import { isMainThread } from "node:worker_threads";

/** For each safeguard: the file, the text that is it, and what is put there instead. */
export const SAFEGUARDS = {
  "one-run-a-key": ["queue/jobs.js", "id: `run:${data.key}`", "id: newJobId()"],
  "keep-change-during-run": [
    "queue/jobs.js",
    "`run:${data.key}`, keepLastIfActive: true",
    "`run:${data.key}`",
  ],
  "refuse-writes": [
    "functions/worker/context.js",
    "run.controller.name, run.lock)",
    "run.controller.name)",
  ],
  "finalizer-last": [
    "functions/worker/object-run.js",
    "await controller.finalize(forAuthor(object), ctx)",
    "undefined",
  ],
  "expire-records": ["functions/worker/run.js", "expiresAt: gone", "ignored: gone"],
};

let chosen;

export function initialize(name) {
  chosen = SAFEGUARDS[name];
}

export async function load(url, context, next) {
  const loaded = await next(url, context);
  const [file, text, instead] = chosen;
  if (!url.endsWith(`/dist/${file}`)) return loaded;
  const source = String(loaded.source);
  if (!source.includes(text)) throw new Error(`${file} no longer holds the text of this safeguard`);
  return { ...loaded, source: source.replace(text, () => instead) };
}

if (isMainThread && process.env.SOAK_WITHOUT)
  register(import.meta.url, { data: process.env.SOAK_WITHOUT });
