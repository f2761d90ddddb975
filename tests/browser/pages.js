// What a reader does with the pages of suites, tunings, histories and checks, and with links to a move.
//
//   TOPSEED=target/release/topseed node --test tests/browser/pages.js
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { open, setUp } from "./browser.js";

const { topseed, scratch, browser } = await setUp();

const range = (count) => [...Array(count).keys()];
const write = (name, lines) => writeFileSync(join(scratch, name), lines.join("\n") + "\n");
const longName = (agent) => `mcts:simulations=${10 + agent},exploration=1.4,rollout=random`;
const TASKS = range(26).map((task) => `Environment-${task}-v4`);

write("wide.csv", [
  "agent,env,run,return",
  ...range(50).flatMap((agent) => TASKS.flatMap((task, place) => range(2).map((run) => `"${longName(agent)}",${task},${run},${agent + ((place * 7 + run * 3) % 11)}`))),
]);
write("curves.csv", [
  "agent,env,run,step,return",
  ...range(60).flatMap((task) => [
    `human,task-${task},0,,50`,
    ...range(8).flatMap((agent) => range(200).map((row) => `"${longName(agent)}",task-${task},${row % 2},${1000 * (1 + (row >> 1))},${(agent * row) / 7 + (row % 2)}`)),
  ]),
]);
write("maps.csv", [
  "first,second,result,map,game",
  ...range(240).map((game) => `bot${game % 4},bot${((game % 4) + 1 + (Math.floor(game / 4) % 3)) % 4},${game % 7 < 3 + (game % 4) ? 1 : 0},${game < 120 ? "small" : "large"},${game}`),
]);
write("history.csv", [
  "time,label,agent,game,measure,estimate,low,high,games,against,build,opponents,settings",
  ...range(80).map((label) => {
    const elo = -(label > 20 ? 60 : 0) - (label > 60 ? 140 : 0);
    return `${new Date(Date.UTC(2026, 0, 1 + label)).toISOString().replace(".000", "")},v${label},dev,connect4,elo,${elo},${elo - 15},${elo + 15},400,fixed,h${label},ha,hb`;
  }),
]);
write("tune.toml", ['game = "tictactoe"', "[agents]", 'uct = { kind = "mcts", simulations = 8, exploration = { min = 0.1, max = 5.0 } }']);
// A bot that plays the first legal move. It says that it is lost from its third move on, or with `quit` fails there.
write("bot.cjs", [
  `let moves = 0;
  require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
    const { type, legal } = JSON.parse(line);
    if (type === "start") moves = 0;
    if (type === "start") console.log('{"ready":true}');
    if (type !== "move") return;
    const move = ++moves > 2 && process.argv[2] === "quit" ? "nowhere" : legal[0];
    console.log(JSON.stringify({ move, eval: moves > 2 ? -1 : 0.5, note: "<b>thought " + moves, counts: { tokens: 10 } }));
  });`,
]);
// An engine that moves its knight to and fro, and thinks that Black is lost.
write("engine.cjs", [
  `let plies = 0;
  require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
    if (line === "uci") console.log("uciok");
    if (line === "isready") console.log("readyok");
    if (line.startsWith("position")) plies = line.split("moves ")[1]?.split(" ").length ?? 0;
    if (line.startsWith("go")) console.log("info depth 1 score cp " + (plies % 2 ? -900 : 900) + "\\nbestmove " + ["g1f3", "g8f6", "f3g1", "f6g8"][plies % 4]);
  });`,
]);

// A contest: each input is a number, and a solution scores by how near its own is.
mkdirSync(join(scratch, "in"));
for (const input of range(3)) write(`in/${input}.txt`, [`${10 * (input + 1)}`]);
write("judge.cjs", ['console.log("Score = " + (100 - Math.abs(process.argv[2] - require("fs").readFileSync(0, "utf8"))));']);

const BOT = "bot=exec:node bot.cjs";
const COMMANDS = {
  suite: ["run", "--game", "2048:size=3", "--game", "tictactoe", "--agent", "random", "--agent", "greedy", "--games", "12"],
  wide: ["report", "wide.csv"],
  curves: ["report", "curves.csv"],
  field: ["run", "--game", "connect4", "--game", "tictactoe", "--games", "2", ...range(11).flatMap((agent) => ["--agent", `r${agent}=random`])],
  maps: ["report", "maps.csv"],
  history: ["report", "history.csv"],
  tuning: ["tune", "tune.toml", "--agent", "uct", "--budget", "200"],
  crowd: ["run", "--game", "tictactoe", "--games", "2", ...range(22).flatMap((agent) => ["--agent", `mcts:simulations=${agent + 1},exploration=1.4`])],
  check: ["check", "--game", "connect4", "--candidate", BOT, "--baseline", "mcts:simulations=30", "--openings", "0"],
  quitter: ["run", "--game", "2048:size=3", "--games", "2", "--agent", `${BOT} quit`, "--agent", "random"],
  chess: ["run", "--game", "chess", "--games", "2", "--openings", "0", "--resign", "moves=2,score=600", "--agent", "a=uci:node engine.cjs,depth=1", "--agent", "b=uci:node engine.cjs,depth=1"],
  contest: ["run", "--referee", "node judge.cjs {agent}", "--input", "in/{deal}.txt", "--features", "N", "--agent", "low=exec:12", "--agent", "high=exec:27"],
  kuhn: ["run", "--game", "kuhn", "--games", "2", "--agent", "ann=random", "--agent", "bob=random"],
  pig: ["run", "--game", "pig", "--games", "2", "--agent", "ann=random", "--agent", "bob=random"],
  tetris: ["run", "--game", "tetris", "--games", "1", "--max-moves", "5", "--agent", "greedy"],
};

const printed = {};
const summary = (run) => JSON.parse(readFileSync(join(scratch, run, "summary.json")));

// A test on the page that one of the commands writes.
function reading(run, name, body, options) {
  test(`${run}: ${name}`, async () => {
    if (!existsSync(join(scratch, run))) {
      const formats = ["tune", "check"].includes(COMMANDS[run][0]) ? [] : ["--formats", "svg"];
      const { status, stdout, stderr } = spawnSync(topseed, [...COMMANDS[run], ...formats, "--out", run], { cwd: scratch, encoding: "utf8" });
      assert.equal(status, run === "check" ? 1 : 0, stderr);
      printed[run] = stdout;
    }
    const { page, trouble } = await open(browser, join(scratch, run, "report.html"), options);
    await body(page);
    assert.deepEqual(trouble.filter((text) => !text.startsWith("request for file:")), []);
    await page.close();
  });
}

const section = (page, heading) => page.locator("section", { has: page.getByRole("heading", { name: heading, exact: true }) });
const chartTexts = (page, name, layout = "wide") => page.locator(`figure[data-name="${name}"] .${layout} text`).allTextContents().then((texts) => texts.map((text) => text.trim()));
const goTo = (page, move) => page.locator("#position").fill(`${move}`);
const shown = (page) => Promise.all([page.inputValue("#game"), page.inputValue("#position"), page.textContent("#status")]);
const PHONE = { viewport: { width: 375, height: 700 } };

for (const run of ["suite", "wide", "tuning", "history"]) {
  reading(run, "the answer is on a phone's first screen, and nothing is wider", async (page) => {
    const { y, height } = await page.locator("#answer").boundingBox();
    assert(y + height < 700);
    assert(await page.evaluate(() => document.documentElement.scrollWidth <= 375));
  }, PHONE);
}

reading("suite", "links lead to a task's page and back", async (page) => {
  await section(page, "Agents by task").getByRole("link", { name: "tictactoe" }).click();
  assert.equal(await page.textContent("h1"), "tictactoe");
  await page.getByRole("link", { name: "The whole suite" }).click();
  assert.equal(await page.textContent("h1"), "Suite");
});

reading("field", "with more agents than tasks, a task's table leads to its page", async (page) => {
  await section(page, "Task connect4").getByRole("link").click();
  assert.equal(await page.textContent("h1"), "connect4");
});

reading("suite", "a slice has no time for a move", async (page) => {
  execFileSync(topseed, ["report", "suite/tasks/tictactoe", "--by", "first", "--formats", "none", "--out", "sliced"], { cwd: scratch, stdio: "pipe" });
  await page.goto(page.url().replace("/suite/", "/sliced/"));
  const isTimed = async (heading) => (await section(page, heading).locator("th").allTextContents()).includes("Time/move");
  assert.deepEqual([await isTimed("Standings"), await isTimed("By first: greedy")], [true, false]);
});

reading("curves", "a page of many curves stays under 5 MB, names them in full, and says what it left out", async (page) => {
  assert(statSync(join(scratch, "curves", "report.html")).size < 5_000_000);
  assert(await page.getByText("Some charts don't fit").isVisible());
  for (const layout of ["wide", "narrow"]) {
    const texts = await chartTexts(page, "curves", layout);
    assert.deepEqual([...range(8).map(longName), "human"].filter((name) => !texts.includes(name)), []);
  }
});

reading("maps", "a league on several maps has head-to-head records", async (page) => {
  await page.selectOption("#agent", { label: "bot0" });
  const games = await page.$$eval("#pairs tbody td:nth-child(n + 3):nth-child(-n + 5)", (cells) => cells.reduce((sum, cell) => sum + Number(cell.textContent), 0));
  assert.equal(games, summary("maps").standings.find(({ agent }) => agent === "bot0").games);
});

reading("tuning", "the page has the gain, the value found and its path", async (page) => {
  assert(printed.tuning.startsWith(await page.textContent("#answer")));
  const found = await section(page, "Values").locator("td").nth(2).textContent();
  assert(printed.tuning.includes(`exploration = ${found}`));
  assert(await page.locator('figure[data-name="path-1"]').isVisible());
});

reading("history", "the largest drop comes first, and every label has its date", async (page) => {
  assert.match(await page.textContent("#answer"), /by 140 .* at v61 \(2026-03-03\)/);
  const texts = await chartTexts(page, "history-1");
  assert(["v21", "v61", "Label, 2026-01-01 to 2026-03-21"].every((text) => texts.includes(text)), `${texts}`);
  assert.equal(await section(page, "dev on connect4").locator("td", { hasText: /^2026-/ }).count(), 80);
});

reading("wide", "every pair and agent is shown, and labels stay apart", async (page) => {
  assert.equal(await section(page, "Probability of improvement").locator("tbody tr").count(), summary("wide").pairs.length);
  assert.equal(await section(page, "Agents by task").locator("th").count(), 50 + 2);
  for (const layout of ["wide", "narrow"]) {
    const texts = await chartTexts(page, "tasks", layout);
    assert.deepEqual(TASKS.filter((task) => !texts.includes(task)), []);
    assert.equal(new Set(texts.filter((text) => text.startsWith("mcts"))).size, 40);
    assert((await chartTexts(page, "improvement", layout)).includes("50%"));
    assert.match(texts.join(" "), /first 40 of 50 agents/);
    assert.equal(new Set((await chartTexts(page, "profile", layout)).filter((text) => text.startsWith("mcts"))).size, 8);
  }
});

reading("wide", "on a phone, the grid shows a figure beside the task", async (page) => {
  const { x, width } = await section(page, "Agents by task").locator("td").nth(1).boundingBox();
  assert(x + width < 375);
}, PHONE);

reading("wide", "on paper, the grid is whole and in type that can be read", async (page) => {
  const grid = section(page, "Agents by task");
  const cells = await grid.locator("td:not(.text)").allTextContents();
  await grid.evaluate((own) => own.parentElement.replaceChildren(own));
  const input = await page.pdf({ format: "A4" });
  const words = execFileSync("pdftotext", ["-bbox", "-", "-"], { input, encoding: "utf8", maxBuffer: 1e8 });
  const signs = [...words.matchAll(/yMin="([\d.]+)" xMax="[\d.]+" yMax="([\d.]+)">±</g)];
  // The table's note has one more.
  assert.equal(signs.length, cells.filter((text) => text.includes("±")).length + 1);
  assert(signs.every(([, top, bottom]) => bottom - top > 7));
});

reading("crowd", "the note under the pairs is that of the rows shown", async (page) => {
  assert.match(await page.textContent("#pairs .note"), /first 200 of 231/);
  await page.selectOption("#agent", { index: 3 });
  assert.doesNotMatch(await page.textContent("#pairs .note"), /first/);
});

reading("crowd", "no label covers a dot", async (page) => {
  const covered = await page.$eval('figure[data-name="time"] .wide', (chart) => {
    const boxes = (selector) => [...chart.querySelectorAll(selector)].map((element) => element.getBoundingClientRect());
    const covers = (label, dot) => label.left < dot.x + dot.width / 2 && dot.x + dot.width / 2 < label.right && label.top < dot.y + dot.height / 2 && dot.y + dot.height / 2 < label.bottom;
    return boxes("circle").filter((dot) => boxes("text").some((label) => covers(label, dot))).length;
  });
  assert.equal(covered, 0);
});

reading("crowd", "on a phone, the opponent stays in view", async (page) => {
  for (const index of [0, 2]) {
    await page.selectOption("#agent", { index });
    await page.$eval("#pairs .scroll", (table) => (table.scrollLeft = table.scrollWidth));
    const opponent = page.locator("#pairs tbody td:nth-child(2)").first();
    await opponent.evaluate((cell) => scrollTo(0, scrollY + cell.getBoundingClientRect().top - 100));
    const isOnTop = await opponent.evaluate((cell) => {
      const { left, top } = cell.getBoundingClientRect();
      return cell.contains(document.elementFromPoint(left + 8, top + 8));
    });
    assert(isOnTop);
  }
}, PHONE);

reading("crowd", "a printed table has its headings on each sheet", async (page) => {
  const input = await page.pdf({ format: "A4" });
  const sheets = execFileSync("pdftotext", ["-layout", "-", "-"], { input, encoding: "utf8" }).split("\f");
  const withPairs = sheets.filter((sheet) => /^\s*mcts\S+ +mcts\S+ +\d/m.test(sheet));
  assert(withPairs.length > 2 && withPairs.every((sheet) => /Agent +Against/.test(sheet)));
});

reading("maps", "Copy says how it went, and a dark screen saves a dark chart", async (page) => {
  const figure = page.locator("figure").first();
  for (const [works, words] of [[true, "Copied"], [false, "refused"]]) {
    await page.evaluate((works) => void (navigator.clipboard.write = () => (works ? Promise.resolve() : Promise.reject(new Error()))), works);
    await figure.getByText("Copy", { exact: true }).click();
    await figure.getByRole("status").getByText(words).waitFor();
  }
  const download = page.waitForEvent("download");
  await figure.getByText("Save SVG").click();
  const paper = await page.$eval("body", (body) => getComputedStyle(body).backgroundColor);
  assert(readFileSync(await (await download).path(), "utf8").includes(`fill="${paper}"`));
}, { colorScheme: "dark" });

reading("crowd", "the address keeps the game and the move through a reload, Back and Forward", async (page) => {
  await goTo(page, 2);
  const first = await shown(page);
  await page.selectOption("#game", { index: 5 });
  await goTo(page, 4);
  const second = await shown(page);
  await page.reload();
  assert.deepEqual(await shown(page), second);
  await page.goBack();
  assert.deepEqual(await shown(page), first);
  await page.goForward();
  assert.deepEqual(await shown(page), second);
  await page.goto(page.url().replace(/game=\d+/, "game=99999"));
  assert(await page.isVisible("#absent"));
});

reading("quitter", "a forfeit in the standings leads to its game, which says what it cost", async (page) => {
  await page.locator("table").first().getByRole("link").click();
  const [, cost] = (await page.textContent("#result")).match(/bot forfeited \(illegal\)\. It counts as (\d+) for bot/);
  const { min, max } = summary("quitter").standings.find(({ agent }) => agent === "bot");
  assert([min, max].includes(Number(cost)));
});

reading("quitter", "strength is drawn against what an agent counts", async (page) => {
  assert((await chartTexts(page, "cost-1")).includes("tokens per game"));
});

reading("contest", "the inputs sort by a feature, and the best of each is marked", async (page) => {
  const inputs = section(page, "Scores by input");
  await inputs.getByRole("button", { name: "N", exact: true }).click();
  assert.deepEqual(await inputs.locator("td:nth-child(2)").allTextContents(), ["30", "20", "10"]);
  assert.deepEqual(await inputs.locator(".best").allTextContents(), ["97", "93", "98"]);
});

reading("check", "a worst game is followed from the verdict to its turning point", async (page) => {
  assert.equal(await page.textContent("#answer"), printed.check.split("\n")[0]);
  const [address] = printed.check.match(/#game=\d+&move=end/);
  await page.goto(page.url() + address);
  assert.match(await page.textContent("#result"), /^mcts.* wins/);
  assert.equal(await page.locator("#evals svg").count(), 2);
  await page.click("#swing");
  assert.match(await page.textContent("#swing"), /bot went from 0.5 to -1/);
  assert.match(await page.textContent("#figures"), /eval: -1 .*tokens: 10/);
  assert.equal(await page.textContent("#reasoning"), "<b>thought 3");
});

reading("chess", "moves are listed and numbered as in a PGN, and a resignation is told", async (page) => {
  assert.equal(await page.textContent("#column-names"), "abcdefgh");
  assert.deepEqual(await page.locator("#move-list button").allTextContents(), ["1. Nf3", "Nf6", "2. Ng1", "Ng8"]);
  await page.locator("#move-list button").last().click();
  assert.match(await page.textContent("#status"), /^Move 2 of 2, Black/);
  assert.match(await page.textContent("#result"), /after 2 moves: . resigned/);
  assert.match(await page.textContent("#seats"), /: 1.*: 0$/);
  assert.equal(await page.textContent("#caption"), "");
  assert.match(await page.locator("#chosen").innerText(), / (beat|lost to) /);
});

for (const [run, row] of [["kuhn", "card"], ["pig", "banked"]]) {
  reading(run, "the tiles are labelled, and the mover is named", async (page) => {
    const seats = await page.locator("#column-names bdi").allTextContents();
    assert.deepEqual(seats.toSorted(), ["ann", "bob"]);
    assert((await page.textContent("#row-names")).includes(row));
    assert.equal(await page.textContent("#turn"), `${seats[0]} to move`);
  });
}

reading("tetris", "the caption names the piece that the next move places", async (page) => {
  await goTo(page, 2);
  const [, piece] = (await page.textContent("#caption")).match(/^to place: (\w)/);
  await goTo(page, 3);
  assert((await page.textContent("#status")).includes(`the ${piece} piece`));
});
