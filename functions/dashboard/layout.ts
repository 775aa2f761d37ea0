import type { RunEntry } from "../../queue/records.ts";
import { type Content, type Html, html } from "./html.ts";
import { OUTCOME_WORDS, relative } from "./words.ts";

/** What every page needs to know. */
export interface Frame {
  operator: string;
  /** The path prefix, with no slash at its end. */
  base: string;
  /** Empty for a caller with a bearer token, who needs none. */
  formKey: string;
  /** What the action that led here did. */
  notice?: string;
  query?: string;
}

export function keyPath(base: string, controller: string, key: string): string {
  return `${base}/key?${new URLSearchParams({ controller, key }).toString()}`;
}

export function button(
  { base, formKey }: Frame,
  label: string,
  action: string,
  fields: Record<string, string> = {},
): Html {
  const inputs = Object.entries({ ...fields, formKey }).map(
    ([name, value]) => html`<input type="hidden" name="${name}" value="${value}">`,
  );
  return html`<form method="post" action="${base}/${action}">${inputs}<button>${label}</button></form>`;
}

export function time(at: number | undefined): Content {
  if (!at) return html`<span class="soft">–</span>`;
  const exact = new Date(at).toISOString();
  return html`<time datetime="${exact}" title="${exact}">${relative(at)}</time>`;
}

export function tag(text: string, tone: "good" | "bad" | "warn" | "soft"): Html {
  return html`<span class="tag ${tone}">${text}</span>`;
}

export function outcomeTag(run: RunEntry | undefined): Content {
  return (
    run &&
    tag(
      OUTCOME_WORDS[run.outcome],
      run.error !== undefined ? "bad" : ["gone", "gated"].includes(run.outcome) ? "soft" : "good",
    )
  );
}

/** A heading that begins with `#` marks a column of numbers. */
export function table<T>(
  rows: readonly T[],
  columns: Record<string, (row: T) => Content>,
  empty: string,
): Html {
  if (rows.length === 0) return html`<div class="card text soft">${empty}</div>`;
  const entries = Object.entries(columns).map(([heading, cell]) => ({
    heading: heading.replace("#", ""),
    style: heading.startsWith("#") ? "number" : "",
    cell,
  }));
  return html`<div class="card"><table>
    <thead><tr>${entries.map(({ heading, style }) => html`<th class="${style}">${heading}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${entries.map(({ cell, style }) => html`<td class="${style}">${cell(row)}</td>`)}</tr>`)}</tbody>
  </table></div>`;
}

function document(base: string, title: string, body: Html): string {
  return html`<!doctype html><html lang="en"><head><meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1"><title>${title}</title>
    <link rel="icon" href="data:,"><link rel="stylesheet" href="${base}/style.css"></head><body>${body}</body></html>`
    .text;
}

export function page(frame: Frame, title: string, content: Content): string {
  const { operator, base, notice, query = "" } = frame;
  return document(
    base,
    `${title} · ${operator}`,
    html`<header>
      <a class="brand" href="${base}/">kubeloop <span>${operator}</span></a>
      <a href="${base}/">Overview</a><a href="${base}/failing">Failing</a><a href="${base}/queues/">Queues</a>
      <span id="offline" class="tag bad" hidden>Not updating: the dashboard is unreachable</span>
      <form role="search" action="${base}/search"><input type="search" name="q" value="${query}" placeholder="Find by name" aria-label="Find by name" required></form>
      ${button(frame, "Sign out", "logout")}
    </header>
    <main>${notice && html`<p class="notice good" role="status">${notice}</p>`}${content}</main>
    <script src="${base}/live.js"></script>`,
  );
}

export function loginPage(base: string, next: string, refused: boolean): string {
  return document(
    base,
    "Sign in · kubeloop",
    html`<main><div class="card text login"><form method="post" action="${base}/login">
      <h1>kubeloop</h1><p class="soft">Sign in with the value of <code>KUBELOOP_TOKEN</code>.</p>
      ${refused && html`<p class="bad" role="alert">That is not the token.</p>`}
      <input type="hidden" name="next" value="${next}">
      <label>Token <input type="password" name="token" autocomplete="current-password" autofocus required></label>
      <button>Sign in</button>
    </form></div></main>`,
  );
}
