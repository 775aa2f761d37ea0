import { span } from "../../operator/duration.ts";
import type { RatePoint } from "../../queue/history.ts";
import { type Content, type Html, html } from "./html.ts";
import { button, type Frame, keyPath, outcomeTag, table, tag, time } from "./layout.ts";
import type { ControllerView, Overview, WatchView } from "./overview.ts";
import { type KeyState, type Match, MOST_MATCHES, type Timeline } from "./timeline.ts";
import { CAUSE_WORDS, counted } from "./words.ts";

const CHART_HEIGHT = 28;

function chart(points: RatePoint[]): Html {
  const peak = Math.max(1, ...points.map(({ ok, failed }) => ok + failed));
  const bar = (style: string, position: number, count: number): Content => {
    const height = Math.max(2, Math.round((count / peak) * CHART_HEIGHT));
    return (
      count > 0 &&
      html`<rect class="${style}" x="${position * 2}" y="${CHART_HEIGHT - height}" width="2" height="${height}"/>`
    );
  };
  const total = points.reduce((sum, { ok, failed }) => sum + ok + failed, 0);
  const label = `${counted(total, "run")} in the last 15 minutes${total > 0 ? `, at most ${peak} in 10 s` : ""}`;
  return html`<svg width="${points.length * 2}" height="${CHART_HEIGHT + 1}" role="img" aria-label="${label}"><title>${label}</title>
    <rect class="axis" y="${CHART_HEIGHT}" width="100%" height="1"/>
    ${points.map(({ ok, failed }, position) => [bar("runs", position, ok + failed), bar("failures", position, failed)])}</svg>`;
}

function number(count: number): Content {
  return count === 0 ? html`<span class="soft">0</span>` : count.toLocaleString("en-US");
}

function controllerState({ paused, gate }: ControllerView): Content {
  const gated = gate && [
    tag(
      gate.state,
      gate.state === "registered" ? "good" : gate.state === "failed" ? "bad" : "warn",
    ),
    html`<br><small>${gate.reason || `by ${gate.name}`}</small>`,
  ];
  return paused ? [tag("paused", "warn"), " ", gated] : (gated ?? tag("active", "good"));
}

function keyTable({ base }: Frame, rows: readonly Match[], empty: string): Html {
  return table(
    rows,
    {
      Key: ({ controller, key, through }) =>
        html`<a href="${keyPath(base, controller, key)}">${key}</a>${through && html`<br><small>woken by ${through}</small>`}`,
      Controller: ({ controller }) => html`<span class="tight">${controller}</span>`,
      "Last run": ({ last }) =>
        html`<span class="tight">${outcomeTag(last)} ${time(last?.startedAt)}</span>`,
      "#Failures": ({ last }) => number(last?.failures ?? 0),
      "Next run": ({ last }) => time(last?.nextAt),
      Error: ({ last }) =>
        last?.error &&
        html`<code>${last.error.length > 200 ? `${last.error.slice(0, 200)}…` : last.error}</code>`,
    },
    empty,
  );
}

export function overviewPage(
  frame: Frame,
  { trouble, controllers, workers, failing }: Overview,
): Content {
  const { base } = frame;
  const watches = controllers.flatMap(({ name, watches: own }) =>
    own.map((watch): WatchView & { controller: string } => ({ ...watch, controller: name })),
  );
  const failingTotal = controllers.reduce((sum, controller) => sum + controller.failing, 0);
  return html`${trouble && html`<p class="notice warn">${trouble}</p>`}
    ${workers.length === 0 && html`<p class="notice warn">No worker is alive. Unless workers scale to zero here, nothing is being reconciled.</p>`}
    <h2>Controllers</h2>
    ${table(
      controllers,
      {
        Controller: ({ name, kind }) =>
          html`<a class="tight" href="${base}/queues/queue/${name}">${name}</a> <small>${kind}</small>`,
        State: controllerState,
        "#Waiting": ({ waiting }) => number(waiting),
        "#Running": ({ running }) => number(running),
        "#Delayed": ({ delayed }) => number(delayed),
        "#Failing": ({ name, failing: count }) =>
          count > 0
            ? html`<a class="tag bad" href="${base}/failing?controller=${name}">${number(count)}</a>`
            : number(0),
        "Runs, last 15 min": ({ throughput }) => chart(throughput),
        "#": ({ name: controller, paused }) => [
          button(frame, paused ? "Resume" : "Pause", paused ? "resume" : "pause", { controller }),
          " ",
          button(frame, "Resync", "resync", { controller }),
        ],
      },
      "No worker has described its controllers yet.",
    )}
    ${failing.length > 0 && html`<h2>Latest failures <small>· <a href="${base}/failing">all ${number(failingTotal)}</a></small></h2>${keyTable(frame, failing, "")}`}
    <h2>Watches</h2>
    ${table(
      watches,
      {
        Kind: ({ kind, selector }) => html`${kind} <small>${selector}</small>`,
        Controller: ({ controller }) => controller,
        "#Objects": ({ objects }) => number(objects),
        Holder: ({ holder, problem }) =>
          problem
            ? html`<span class="warn">${problem}</span>`
            : (holder ?? tag("no bridge", "warn")),
        "Last contact": ({ contactAt }) => time(contactAt),
      },
      "Nothing is being watched.",
    )}
    <h2>Workers</h2>
    ${table(workers, { Worker: ({ id }) => id, Build: ({ build }) => html`<code>${build}</code>`, Started: ({ startedAt }) => time(startedAt), "#Jobs running": ({ running }) => number(running) }, "None.")}`;
}

export const PAGE_SIZE = 100;

export function failingKeysPage(
  frame: Frame,
  keys: Match[],
  total: number,
  query: { controller?: string; offset: number },
): Content {
  const { controller, offset } = query;
  const link = (label: string, to: number): Html =>
    html`<a href="${frame.base}/failing?offset=${to}${controller && `&controller=${controller}`}">${label}</a> `;
  return html`<h1>Failing${controller && ` in ${controller}`}</h1>
    <p class="soft">${counted(total, "key")} whose last run failed.</p>
    ${keyTable(frame, keys, "Nothing is failing.")}
    <p>${offset > 0 && link("Previous", Math.max(0, offset - PAGE_SIZE))}${offset + PAGE_SIZE < total && link("Next", offset + PAGE_SIZE)}</p>`;
}

export function searchPage(frame: Frame, matches: Match[]): Content {
  return html`<h1>Names containing “${frame.query}”</h1>
    <p class="soft">${matches.length < MOST_MATCHES ? counted(matches.length, "result") : `The first ${MOST_MATCHES}. Type more of namespace/name to narrow them`}.</p>
    ${keyTable(frame, matches, "No key with such a name has run.")}`;
}

const TONES: Record<KeyState, Parameters<typeof tag>[1]> = {
  running: "good",
  queued: "warn",
  failing: "bad",
  scheduled: "good",
  ok: "good",
  gone: "soft",
  gated: "soft",
  unknown: "soft",
};

export function timelinePage(
  frame: Frame,
  { controller, kind, key, state, summary, error, obstacles, runs }: Timeline,
): Content {
  return html`<h1>${kind} ${key}</h1><p class="soft">Controller ${controller}</p>
    ${obstacles.map((obstacle) => html`<p class="notice warn">${obstacle}</p>`)}
    <div class="card text"><p>${tag(state, TONES[state])} ${summary}</p>${error && html`<pre>${error}</pre>`}${button(frame, "Reconcile now", "reconcile", { controller, key })}</div>
    <h2>Recent runs</h2>
    ${table(
      runs,
      {
        Started: ({ startedAt }) => time(startedAt),
        "Woken by": ({ cause }) => html`<span class="tight">${CAUSE_WORDS[cause]}</span>`,
        "#Took": ({ durationMs }) => span(durationMs),
        Outcome: outcomeTag,
        "#Failures": ({ failures }) => number(failures),
        "#Then waited": ({ startedAt, durationMs, nextAt }) =>
          nextAt === undefined ? "" : span(nextAt - startedAt - durationMs),
        Worker: ({ worker }) => html`<span class="tight">${worker}</span>`,
        Error: (run) => run.error && html`<code>${run.error}</code>`,
      },
      "None.",
    )}`;
}
