/** In code and not in files, so that a bundle needs nothing beside it. */
export const STYLE: string = `
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --ink: #1b2230; --soft: #5f6b7e; --line: #e2e6ec;
  --link: #2456d6; --good: #15784a; --bad: #c42b2b; --warn: #96600a; --bar: #7c9cf0; }
@media (prefers-color-scheme: dark) { :root { --page: #11151c; --card: #1a202a; --ink: #e4e8ef; --soft: #96a2b5; --line: #2b3442;
  --link: #8fb0ff; --good: #5fd39a; --bad: #ff8585; --warn: #f0b95a; --bar: #5578d8; } }
* { box-sizing: border-box; } [hidden] { display: none !important; }
body { margin: 0; background: var(--page); color: var(--ink); font: 14px/1.45 system-ui, sans-serif; }
a { color: var(--link); text-decoration: none; } a:hover { text-decoration: underline; }
header { display: flex; flex-wrap: wrap; gap: 8px 20px; align-items: center; padding: 10px 24px; background: var(--card); border-bottom: 1px solid var(--line); }
header .brand { font-weight: 700; font-size: 16px; color: var(--ink); } header .brand span { color: var(--soft); font-weight: 400; }
header [role=search] { margin-left: auto; }
main { max-width: 1240px; margin: 0 auto; padding: 8px 24px 40px; }
h1 { font-size: 20px; margin: 20px 0 4px; overflow-wrap: anywhere; } h2 { font-size: 15px; margin: 24px 0 8px; }
.card { background: var(--card); border: 1px solid var(--line); border-radius: 8px; overflow-x: auto; }
.card.text { padding: 14px 16px; margin: 12px 0; } .card.text p { margin: 0 0 10px; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: 8px 12px; text-align: left; vertical-align: middle; } tbody tr { border-top: 1px solid var(--line); }
th { color: var(--soft); font-size: 12px; font-weight: 600; white-space: nowrap; }
.number { text-align: right; font-variant-numeric: tabular-nums; } .number, time, .tight { white-space: nowrap; }
.soft, small { color: var(--soft); } .good { color: var(--good); } .bad { color: var(--bad); } .warn { color: var(--warn); }
.tag { display: inline-block; padding: 1px 8px; border-radius: 10px; font-size: 12px; font-weight: 600; white-space: nowrap;
  background: color-mix(in srgb, currentColor 12%, transparent); }
code, pre { font: 12.5px/1.45 ui-monospace, monospace; overflow-wrap: anywhere; white-space: pre-wrap; }
pre { margin: 0 0 10px; padding: 10px 12px; border-radius: 6px; color: var(--bad); background: color-mix(in srgb, currentColor 8%, transparent); }
form { display: inline; }
button, input { font: inherit; color: inherit; padding: 4px 10px; border: 1px solid var(--line); border-radius: 6px; background: var(--card); }
button { cursor: pointer; } button:hover { border-color: var(--link); }
.notice { padding: 8px 14px; margin: 14px 0; border-radius: 8px; background: color-mix(in srgb, currentColor 10%, transparent); }
svg { display: block; } .runs { fill: var(--bar); } .failures { fill: var(--bad); } .axis { fill: var(--line); }
.login { max-width: 380px; margin: 12vh auto !important; } .login input { width: 100%; margin: 4px 0 12px; }
`;

/** Keeps a page current without reloading it. The pages work without it. */
export const SCRIPT: string = `
const url = new URL(location.href);
url.searchParams.delete("done");
history.replaceState(null, "", url);
setInterval(async () => {
  const main = document.querySelector("main");
  if (document.hidden || !getSelection().isCollapsed || main.querySelector(":focus-visible, :active")) return;
  const response = await fetch(url, { headers: { accept: "text/html" } }).catch(() => undefined);
  document.querySelector("#offline").hidden = response !== undefined;
  if (response?.redirected) return location.reload();
  const fresh = response && new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
  if (fresh) main.replaceWith(fresh);
}, 3000);
`;
