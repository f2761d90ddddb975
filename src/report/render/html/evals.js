// What the agents said of their moves: the note on the move that is shown, and a graph of each side's evals.
// It follows viewer.js in one script. Note i is on move i + 1, packed as src/report/viewer/notes.rs describes.

/* global chessNumber, create, element, game, jump, moves, number, position */

const GRAPH = { width: 600, height: 70, margin: 6 };
// An eval of this size is a proven win or loss, which would flatten the rest of the graph.
const LEAST_MATE = 9000;

const figure = (value) => (Math.abs(value) < 1000 ? `${Number(value.toPrecision(3))}` : number(Math.round(value)));
const graphX = (move) => GRAPH.margin + ((GRAPH.width - 2 * GRAPH.margin) * move) / Math.max(moves.length - 1, 1);

function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

// A seat's evals, each as its move and its value.
function evalsOf(seat) {
  const shown = (game.notes ?? []).slice(0, moves.length - 1);
  return shown.flatMap(([mover, value], index) => (mover === seat && typeof value === "number" ? [[index + 1, value]] : []));
}

// Each side has a strip of its own, since their scales may differ.
function strip(seat, evals) {
  const { width, height, margin } = GRAPH;
  const ordinary = evals.map(([, value]) => Math.abs(value)).filter((size) => size < LEAST_MATE);
  const hasMates = game.seats.length > 1 && Math.abs(evals[0][1]) < LEAST_MATE;
  const limit = hasMates ? 1.25 * ordinary.reduce((a, b) => Math.max(a, b), 1) : Infinity;
  const limited = (value) => Math.max(-limit, Math.min(value, limit));
  const values = evals.map(([, value]) => limited(value));
  const [low, high] = [Math.min, Math.max].map((end) => values.reduce((a, b) => end(a, b)));
  const y = (value) => height - margin - (height - 2 * margin) * (high > low ? (limited(value) - low) / (high - low) : 0.5);
  const graph = shape("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true", "data-seat": seat });
  if (low < 0 && high > 0) graph.append(shape("line", { class: "zero", x1: 0, x2: width, y1: y(0), y2: y(0) }));
  graph.append(shape("polyline", { points: evals.map(([move, value]) => `${graphX(move)},${y(value)}`).join(" ") }));
  const swing = evals.find(([move]) => move - 1 === game.swing);
  if (swing) graph.append(shape("circle", { class: "swing", cx: graphX(swing[0]), cy: y(swing[1]), r: 5 }));
  graph.append(shape("line", { class: "now", y1: 0, y2: height }));
  graph.addEventListener("click", ({ clientX }) => {
    const box = graph.getBoundingClientRect();
    const x = (width * (clientX - box.left)) / box.width;
    jump(Math.round(((x - margin) / (width - 2 * margin)) * (moves.length - 1)));
  });
  const ends = [Math.min, Math.max].map((end) => figure(evals.reduce((most, [, value]) => end(most, value), evals[0][1])));
  const heading = create("p", `Evals of ${game.seats[seat]}, from its own side: ${ends.join(" to ")}`);
  heading.className = "note";
  return [heading, graph];
}

function drawEvals() {
  const sides = game.seats.map((_, seat) => [seat, evalsOf(seat)]).filter(([, evals]) => evals.length > 1);
  element("evals").replaceChildren(...sides.flatMap(([seat, evals]) => strip(seat, evals)));
  const note = game.notes?.[game.swing];
  const evals = note ? evalsOf(note[0]) : [];
  const place = evals.findIndex(([move]) => move - 1 === game.swing);
  element("notes-cut").hidden = !game.are_notes_cut;
  element("swing").hidden = place < 1;
  if (place < 1) return;
  const [[, before], [move, after]] = evals.slice(place - 1);
  const where = game.ply === undefined ? number(move) : chessNumber(move);
  element("swing").textContent = `Largest swing: at move ${where}, ${game.seats[note[0]]} went from ${figure(before)} to ${figure(after)}`;
}

function showNote() {
  for (const line of element("evals").querySelectorAll(".now")) {
    for (const end of ["x1", "x2"]) line.setAttribute(end, graphX(position));
  }
  const [, value, depth, ms, note, counts] = game.notes?.[position - 1] ?? [];
  const figures = [["eval", value], ["depth", depth], ["ms", ms], ...Object.entries(counts ?? {})];
  const known = figures.filter(([, amount]) => typeof amount === "number");
  element("figures").textContent = known.map(([name, amount]) => `${name}: ${figure(amount)}`).join(" · ");
  element("figures").hidden = !game.notes;
  element("reasoning").textContent = note ?? "";
  element("reasoning").hidden = !note;
}

element("viewer").addEventListener("game", drawEvals);
element("viewer").addEventListener("move", showNote);
element("swing").addEventListener("click", () => jump(game.swing + 1));
