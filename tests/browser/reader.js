// What a reader does with a report, each on a run that is played for it.
//
//   TOPSEED=target/release/topseed node --test tests/browser/reader.js
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { open, setUp } from "./browser.js";

const { topseed, scratch, browser } = await setUp();

// A bot that makes one move in each game, and then an illegal one.
writeFileSync(
  join(scratch, "bad.cjs"),
  `let moves = 0;
  require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
    const { type, legal } = JSON.parse(line);
    if (type === "start") moves = 0;
    if (type === "start") console.log('{"ready":true}');
    if (type === "move") console.log(JSON.stringify({ move: moves++ ? "nowhere" : legal[0] }));
  });`,
);

const agents = (...specs) => specs.flatMap((spec) => ["--agent", spec]);
const crowd = Array.from({ length: 24 }, (_, i) => `checkpoint-of-a-long-training-run-${i}=mcts:simulations=${i + 1}`);
const RUNS = {
  connect4: ["--game", "connect4", "--games", "4", "--seed", "3"],
  2048: ["--game", "2048", "--games", "40", ...agents("random", "greedy")],
  clocked: ["--game", "2048:size=3", "--games", "30", "--record", "1", ...agents("montecarlo:time=50us")],
  swiftris: ["--game", "swiftris", "--games", "2", "--max-moves", "60", ...agents("greedy", "random")],
  rotatris: ["--game", "rotatris", "--games", "2", "--max-moves", "60", ...agents("greedy", "random")],
  battle: ["--game", "tictactoe:battle=true", "--games", "20", ...agents("random", "other=random")],
  forfeit: ["--game", "tictactoe", "--games", "2", "--openings", "0", ...agents("bad=exec:node bad.cjs", "greedy")],
  openings: ["--game", "tictactoe", "--games", "4", "--openings", "2", ...agents("random", "minimax")],
  crowd: ["--game", "tictactoe", "--games", "4", ...agents(...crowd)],
  table: ["--game", "pig:seats=4", "--games", "8", ...agents("a=random", "b=random", "c=greedy", "d=greedy")],
};

const command = (...words) => execFileSync(topseed, words, { cwd: scratch, encoding: "utf8", stdio: "pipe" });
const summary = (run) => JSON.parse(readFileSync(join(scratch, run, "summary.json")));

// A test on the page of one of the runs.
function reading(run, name, body, options) {
  test(`${run}: ${name}`, async () => {
    if (!existsSync(join(scratch, run))) command("run", ...RUNS[run], "--formats", "svg", "--out", run);
    const { page, trouble } = await open(browser, join(scratch, run, "report.html"), options);
    await body(page);
    assert.deepEqual(trouble, []);
    await page.close();
  });
}

const labels = (page) => page.locator("#game option").allTextContents();
const goTo = (page, move) => page.locator("#position").fill(`${move}`);
const cellsOf = (page, selector) =>
  page.$$eval(`#board ${selector}`, (cells) => cells.map((cell) => [...cell.parentNode.children].indexOf(cell)));
const styleOf = (page, selector, property) =>
  page.$eval(selector, (element, property) => getComputedStyle(element)[property], property);
const rowsOf = (table) =>
  table.locator("tbody tr").evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));

async function choose(page, pattern) {
  const index = (await labels(page)).findIndex((label) => pattern.test(label));
  assert(index >= 0, `no game is like ${pattern}`);
  await page.selectOption("#game", { index });
}

async function saved(page, button) {
  const download = page.waitForEvent("download");
  await page.locator("figure").first().getByText(button).click();
  return readFileSync(await (await download).path());
}

reading("connect4", "a chart is saved as SVG, PNG and CSV", async (page) => {
  const svg = `${await saved(page, "Save SVG")}`;
  assert(svg.startsWith('<svg xmlns="http://www.w3.org/2000/svg"') && svg.includes("Elo rating"));
  const png = await saved(page, "Save PNG");
  assert.deepEqual([`${png.subarray(1, 4)}`, png.readUInt32BE(16)], ["PNG", 1600]);
  assert(png.length > 20_000, "the picture is blank");
  assert.match(`${await saved(page, "Save CSV")}`, /^rank,agent,Elo rating,low,high/);
});

for (const run of ["2048", "crowd", "table"]) {
  reading(run, "every cell of the standings is on A4 paper, and no control is", async (page) => {
    const rows = await rowsOf(page.locator("table").first());
    const input = await page.pdf({ format: "A4", margin: { left: "10mm", right: "10mm" } });
    const text = execFileSync("pdftotext", ["-raw", "-", "-"], { input, encoding: "utf8" });
    for (const row of rows) assert(text.replace(/\s/g, "").includes(row.slice(2).join("").replace(/\s/g, "")), `${row}`);
    assert.doesNotMatch(text, /Save PNG|\bPlay\b(?! )|\bNext\b|All agents|space bar/);
  });
}

reading("swiftris", "blocks are on paper without background graphics", async (page) => {
  await goTo(page, 40);
  const input = await page.pdf({ format: "A4", printBackground: false });
  const pixels = execFileSync("pdftoppm", ["-r", "40", "-"], { input, maxBuffer: 1e8 });
  assert(pixels.includes(Buffer.from(Array(4).fill([0x7d, 0x88, 0x94]).flat())), "no landed square is printed");
});

for (const run of ["swiftris", "rotatris"]) {
  reading(run, "the last piece is marked and told however it is reached, and so is the end", async (page) => {
    await goTo(page, 40);
    const marked = await cellsOf(page, ".last");
    assert(marked.length >= 1 && marked.length <= 4);
    const [last, other] = [".last span", 'div:not(.last) > [data-shade="8"]'];
    assert.notEqual(await styleOf(page, last, "backgroundColor"), await styleOf(page, other, "backgroundColor"));
    assert.match(await page.textContent("#status"), /^Move 40 of 60: greedy .*dropped the [A-Z] piece at the \d+\w\w column/);
    await page.click("#next");
    await page.click("#back");
    assert.deepEqual(await cellsOf(page, ".last"), marked);
    assert.equal(await page.locator('#board [data-shade="9"]').count(), run === "rotatris" ? 4 : 0);
    await page.click("#end");
    assert.match(await page.textContent("#result"), /stopped by max_moves/);
    await choose(page, /of random/);
    await page.click("#end");
    assert.match(await page.textContent("#result"), /^Final score \d+ after \d+ moves: the last piece did not fit/);
  });
}

for (const [run, length, words] of [["connect4", 4, "four"], ["openings", 3, "three"]]) {
  reading(run, "the last move and the winning line are marked", async (page) => {
    await choose(page, / beat /);
    await page.click("#end");
    const [last, line] = [await cellsOf(page, ".last"), await cellsOf(page, ".decisive")];
    assert(last.length === 1 && line.length >= length && line.includes(last[0]));
    assert.match(await page.textContent("#result"), new RegExp(` wins after \\d+ moves: ${words} in a row`));
    await page.click("#back");
    assert.deepEqual(await cellsOf(page, ".decisive"), []);
  });
}

reading("forfeit", "a forfeit shows the result that counted", async (page) => {
  await choose(page, /bad lost to greedy/);
  await page.click("#end");
  assert.deepEqual(await page.locator("#seats bdi").allTextContents(), ["bad: 0", "greedy: 1"]);
  assert.equal(await page.textContent("#result"), "greedy wins after 2 moves: bad forfeited (illegal).");
});

reading("battle", "each attack has its outcome in words", async (page) => {
  const told = await page.evaluate(() => {
    const [game, slider, status] = ["game", "position", "status"].map((id) => document.getElementById(id));
    const set = (control, value, event) => Object.assign(control, { value }).dispatchEvent(new Event(event));
    return [...game.options].flatMap(({ value }) => {
      set(game, value, "change");
      return Array.from({ length: slider.max }, (_, move) => set(slider, move + 1, "input") && status.textContent);
    });
  });
  const attacks = told.filter((words) => words.includes("attack"));
  assert(attacks.length > 3);
  for (const words of attacks) assert.match(words, /attacked; the attack (took|backfired|swapped|scrambled|wiped)/);
});

reading("connect4", "after Back, the list and the board agree on the chosen game", async (page) => {
  await page.selectOption("#game", { index: 3 });
  const shown = () => Promise.all([page.inputValue("#game"), page.textContent("#command"), page.textContent("#seats")]);
  const before = await shown();
  await page.goto("about:blank");
  await page.goBack();
  assert.deepEqual(await shown(), before);
});

reading("2048", "the best and worst games are the standings' Max and Min", async (page) => {
  const shown = (await labels(page)).join("\n").replaceAll(",", "");
  for (const { agent, min, max } of summary("2048").standings) {
    assert(shown.includes(`Best of ${agent}: ${max} `) && shown.includes(`Worst of ${agent}: ${min} `), shown);
  }
  await page.click("#end");
  assert.equal(await page.textContent("#seats"), `greedy: ${summary("2048").standings[0].max.toLocaleString("en")}`);
});

reading("2048", "tiles slide", async (page) => {
  const slides = await page.evaluate(() => {
    document.getElementById("next").click();
    return document.getAnimations().length;
  });
  assert(slides > 0);
});

reading("clocked", "a game that can't be played again is only the best of the recorded", async (page) => {
  const { min, max } = summary("clocked").standings[0];
  const [label] = await labels(page);
  const [, among, score] = label.replaceAll(",", "").match(/^Best( recorded game)? of .*: (\d+) /);
  assert(min < max);
  assert.equal(Boolean(among), Number(score) < max);
});

reading("connect4", "sorting by Elo agrees with the ranks, and puts the best first", async (page) => {
  const table = page.locator("table").first();
  const ranked = summary("connect4").standings;
  assert(ranked.some(({ bound }) => bound));
  const sortedBy = async (heading) => {
    await table.getByRole("button", { name: heading }).click();
    return (await rowsOf(table)).map((row) => row[1]);
  };
  await sortedBy("Agent");
  assert.deepEqual(await sortedBy("Elo"), ranked.map(({ agent }) => agent));
  assert.deepEqual(await sortedBy("Elo"), ranked.map(({ agent }) => agent).reverse());
});

reading("crowd", "an agent's record against everyone is shown from its own side", async (page) => {
  const { standings, pairs } = summary("crowd");
  const { agent } = standings.at(-1);
  await page.selectOption("#agent", { label: agent });
  const expected = pairs.filter(({ b }) => b === agent).map((pair) => [agent, pair.a, pair.losses, pair.draws, pair.wins].join());
  const rows = await rowsOf(page.locator("#pairs table"));
  assert.equal(rows.length, 23);
  assert.deepEqual(rows.map((row) => row.slice(0, 5).join()).sort(), expected.sort());
});

reading("openings", "opening moves are nobody's own, in the page and in replay", async (page) => {
  await goTo(page, 2);
  assert.match(await page.textContent("#status"), /: a random opening move marked the /);
  await goTo(page, 3);
  assert.match(await page.textContent("#status"), /: (random|minimax) marked the /);
  const moves = command("replay", "openings", "0").match(/^\d\. .*/gm);
  assert.deepEqual(moves.slice(0, 3).map((line) => line.includes("random opening")), [true, true, false]);
});

reading("connect4", "the arrow keys work at once, and the page says so", async (page) => {
  for (const key of ["ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"]) await page.keyboard.press(key);
  assert.match(await page.textContent("#status"), /^Move 2 of/);
  assert(await page.getByText("← and →").isVisible());
});

reading(
  "crowd",
  "on a dark phone, names stay in view, charts are dark and links lead to sections",
  async (page) => {
    await page.$eval(".scroll", (table) => (table.scrollLeft = table.scrollWidth));
    assert((await page.locator("td.text").first().boundingBox()).x >= 0);
    assert.equal(await styleOf(page, "figure .narrow rect", "fill"), await styleOf(page, "body", "backgroundColor"));
    const names = await page.locator("figure .narrow").first().locator("text", { hasText: "…" }).allTextContents();
    assert.equal(new Set(names).size, 24);
    assert(await page.$$eval("nav a", (links) => links.length > 3 && links.every((a) => document.querySelector(a.hash))));
  },
  { viewport: { width: 375, height: 700 }, colorScheme: "dark" },
);
