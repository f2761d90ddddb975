// Opens reports in the Chromium on PATH, and checks what must hold for any of them.
//
//   npm ci --prefix tests/browser
//   node tests/browser/check.js reports/*/report.html
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { launch, open } from "./browser.js";

async function sortsEveryColumn(page) {
  if ((await page.locator("th").count()) === 0) return false;
  const unsorted = await page.evaluate(() => {
    const { compare } = new Intl.Collator("en", { numeric: true });
    const sortsOnClick = (heading, sign) => {
      heading.querySelector("button").click();
      const isText = heading.classList.contains("text");
      const cells = [...heading.closest("table").tBodies[0].rows].map((row) => row.cells[heading.cellIndex]);
      const keys = cells.map((cell) => (isText ? cell.textContent : cell.dataset.key)).filter(Boolean);
      return keys.slice(1).every((key, i) => sign * (isText ? compare(key, keys[i]) : key - keys[i]) >= 0);
    };
    const headings = [...document.querySelectorAll("th")];
    const sortsBothWays = (heading) => {
      const first = heading.dataset.first === "descending" ? -1 : 1;
      return sortsOnClick(heading, first) && sortsOnClick(heading, -first);
    };
    return headings.filter((heading) => !sortsBothWays(heading)).map((heading) => heading.textContent);
  });
  assert.deepEqual(unsorted, []);
  return true;
}

async function viewerStepsAndPlays(page) {
  if ((await page.locator("#games").count()) === 0) return false;
  const picture = () => page.locator("#stage").textContent();
  const atMove = (move) =>
    page.waitForFunction((move) => document.getElementById("position").value === `${move}`, move);
  const games = await page.locator("#game option").count();
  for (const index of new Set([0, games - 1])) {
    await page.selectOption("#game", { index });
    const moves = Number(await page.getAttribute("#position", "max"));
    if (moves === 0) continue;
    const start = await picture();
    await page.click("#next");
    await atMove(1);
    const animated = await picture();
    assert.notEqual(animated, start, "a move changed nothing");
    await page.click("#back");
    assert.equal(await picture(), start, "going back shows another position");
    await page.locator("#position").fill("1");
    assert.equal(await picture(), animated, "jumping to a move shows another position than stepping");
    await page.press("#stage", "End");
    await atMove(moves);
    const end = await picture();
    await page.locator("#position").fill(`${Math.max(0, moves - 3)}`);
    await page.selectOption("#speed", "16");
    await page.click("#play");
    await atMove(moves);
    await page.getByRole("button", { name: "Play", exact: true }).waitFor();
    assert.equal(await picture(), end, "playing ends in another position");
  }
  return true;
}

// Markup in a name would show as an element that the page never has, a handler or an extra script.
async function holdsNoForeignMarkup(page) {
  const own = `html head meta link title style body main h1 h2 p strong div table thead tbody tr th td bdi
    button ul li figure svg rect circle path text section select optgroup option input span pre code
    footer script nav a figcaption polyline line polygon`.split(/\s+/);
  const foreign = await page.evaluate((own) => {
    const isForeign = (element) =>
      !own.includes(element.localName) ||
      element.getAttributeNames().some((name) => name.startsWith("on")) ||
      (element.localName === "script" && (!element.type || !element.parentElement.matches("main, body")));
    return [...document.querySelectorAll("*")].filter(isForeign).map((element) => element.outerHTML.slice(0, 80));
  }, own);
  assert.deepEqual(foreign, []);
  return true;
}

async function linksLeadToOnePlaceEach(page) {
  const ids = await page.$$eval("[id]", (elements) => elements.map(({ id }) => id));
  const targets = await page.$$eval("nav a", (links) => links.map((link) => link.getAttribute("href").slice(1)));
  assert.deepEqual(targets.filter((target) => ids.filter((id) => id === target).length !== 1), []);
  return true;
}

async function fitsPhoneAndDesktop(page) {
  for (const width of [320, 1280]) {
    await page.setViewportSize({ width, height: 800 });
    const { pageWidth, clipped } = await page.evaluate(() => {
      const isClipped = (label) => {
        const [own, chart] = [label, label.closest("svg")].map((element) => element.getBoundingClientRect());
        return own.left < chart.left || own.right > chart.right || own.top < chart.top || own.bottom > chart.bottom;
      };
      const clipped = [...document.querySelectorAll("svg text")].filter(isClipped);
      return { pageWidth: document.documentElement.scrollWidth, clipped: clipped.map((label) => label.textContent) };
    });
    assert(pageWidth <= width, `the page is ${pageWidth} pixels wide on a screen of ${width}`);
    assert.deepEqual(clipped, [], `labels are clipped at ${width} pixels`);
  }
  return true;
}

const paths = process.argv.slice(2);
assert(paths.length > 0, "usage: node check.js REPORT.html...");
const browser = await launch();
const counts = { passed: 0, failed: 0, skipped: 0 };
for (const path of paths) {
  const { page, trouble } = await open(browser, path);

  function isSmallQuietAndOffline() {
    assert(statSync(path).size < 5_000_000, "the file is over 5 MB");
    assert.deepEqual(trouble, []);
    return true;
  }
  // A check returns false if the report has nothing for it to try.
  const checks = [sortsEveryColumn, viewerStepsAndPlays, holdsNoForeignMarkup, linksLeadToOnePlaceEach, fitsPhoneAndDesktop, isSmallQuietAndOffline];
  for (const check of checks) {
    try {
      counts[(await check(page)) ? "passed" : "skipped"]++;
    } catch (error) {
      counts.failed++;
      console.error(`${path}: ${check.name}: ${error.message}`);
    }
  }
  await page.close();
}
await browser.close();
console.log(`browser: ${counts.passed} passed, ${counts.failed} failed, ${counts.skipped} skipped`);
process.exitCode = counts.failed > 0 ? 1 : 0;
