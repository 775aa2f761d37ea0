import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";
import { onTestFinished } from "vitest";
import { findProgram } from "../../cli/cluster/binaries.ts";

const findChromium = () =>
  process.env.CHROMIUM ??
  ["chromium", "chromium-browser", "google-chrome"].map((name) => findProgram(name)).find(Boolean);

/** As root on Debian, which is how CI runs, it installs what is missing. Elsewhere it says what to install. */
function chromiumPath() {
  if (!findChromium() && process.getuid?.() === 0 && findProgram("apt-get")) {
    execFileSync(
      "sh",
      [
        "-c",
        "apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium fonts-liberation",
      ],
      { stdio: "ignore" },
    );
  }
  const path = findChromium();
  if (!path)
    throw new Error(
      "The dashboard's tests need Chromium. Install it, or set CHROMIUM to its path.",
    );
  return path;
}

/** A page that can reach loopback only. `requests` holds every URL that it asked for. */
export async function openPage() {
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ];
  const browser = await chromium.launch({ executablePath: chromiumPath(), args });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1240, height: 760 } });
  const [requests, errors] = [[] as string[], [] as string[]];
  page.on("request", (request) => requests.push(request.url()));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on(
    "console",
    (message) => message.text().includes("Content Security Policy") && errors.push(message.text()),
  );
  return { page, requests, errors };
}
