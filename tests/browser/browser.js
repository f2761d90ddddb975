// The Chromium on PATH, and pages that fail their test if they reach out or log an error.
import assert from "node:assert/strict";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export function launch() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const paths = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const executablePath = paths.find((path) => existsSync(path));
  assert(executablePath, `none of ${names.join(", ")} is on PATH; install one`);
  return chromium.launch({ executablePath });
}

// What a file of tests needs: the binary, a scratch folder and a browser. They are cleaned up after its last test.
export async function setUp() {
  const topseed = resolve(process.env.TOPSEED ?? "target/release/topseed");
  const scratch = mkdtempSync(join(tmpdir(), "topseed-"));
  const browser = await launch();
  after(async () => {
    await browser.close();
    rmSync(scratch, { recursive: true });
  });
  return { topseed, scratch, browser };
}

// Returns the page, and a list that grows with each request, error or dialog.
export async function open(browser, path, options = {}) {
  const url = pathToFileURL(resolve(path)).href;
  const page = await browser.newPage({ offline: true, ...options });
  page.setDefaultTimeout(60_000);
  const trouble = [];
  page.on("request", (request) => request.url() === url || trouble.push(`request for ${request.url()}`));
  page.on("console", (message) => message.type() === "error" && trouble.push(message.text()));
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("dialog", (dialog) => trouble.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  await page.goto(url);
  return { page, trouble };
}
