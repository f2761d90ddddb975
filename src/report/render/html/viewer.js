// Steps through recorded games. It knows no rules: a game is pictures, and slides between them,
// packed as src/report/viewer/encoder.rs describes.

const ZERO = "=".charCodeAt(0);
const MOVE_MS = 520;
// Solid figures, which take either side's colour. The selector keeps the pawn from being an emoji.
const CHESSMEN = { k: "♚", q: "♛", r: "♜", b: "♝", n: "♞", p: "♟\ufe0e" };
const element = (id) => document.getElementById(id);
const create = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
const games = JSON.parse(element("games").textContent);
const board = element("board");
const stillness = matchMedia("(prefers-reduced-motion: reduce)");
const number = (value) => value.toLocaleString("en");

let game;
let moves;
let position = 0;
let drawn;
let playing = false;
// Counts the reader's commands, so that an animation can tell that it has been overtaken.
let command = 0;

const numbers = (packed) => Array.from(packed, (character) => character.charCodeAt(0) - ZERO);

function* pairs(packed) {
  const list = numbers(packed);
  for (let i = 0; i < list.length; i += 2) yield [list[i], list[i + 1]];
}

function nextPicture(before, view) {
  const [changes, caption = before.caption, grid] = Array.isArray(view) ? view : [view];
  const cells = grid ? new Uint16Array(grid[2]) : before.cells.slice();
  for (const [index, kind] of pairs(changes)) cells[index] = kind;
  return { grid: grid ?? before.grid, caption, cells };
}

// A seat's move and the chance events after it are one stop; the first stop has no move.
function unpack({ steps, phrases }) {
  let picture = { grid: ["marks", 1, 0], caption: "", cells: new Uint16Array() };
  const stops = [{ seat: null, words: [], marked: [], frames: [], picture, scores: [] }];
  for (const [seat, phrase, marked, scores, ...views] of steps) {
    if (seat !== null) stops.push({ seat, words: [], marked: [], frames: [], scores: stops.at(-1).scores });
    const last = stops.at(-1);
    if (last.seat !== null) {
      if (phrases[phrase]) last.words.push(phrases[phrase]);
      last.marked.push(...numbers(marked));
    }
    for (let i = 0; i < views.length; i += 2) {
      picture = nextPicture(picture, views[i]);
      if (i + 1 < views.length) last.frames.push({ picture, slides: views[i + 1] });
    }
    Object.assign(last, { picture, scores: scores || last.scores });
  }
  return stops;
}

function layOut([look, columns, count]) {
  board.className = look;
  board.hidden = count === 0;
  const frame = element("frame");
  frame.style.setProperty("--columns", columns);
  frame.style.setProperty("--rows", Math.ceil(count / columns) || 1);
  const [columnNames, rowNames] = look === "chess" ? ["abcdefgh", "87654321"] : game.rows ? [game.seats, game.rows] : [[], []];
  frame.className = look === "chess" ? "with-coordinates" : game.rows ? "with-names" : "";
  element("column-names").replaceChildren(...Array.from(columnNames, (name) => create("bdi", name)));
  element("row-names").replaceChildren(...Array.from(rowNames, (name) => create("bdi", name)));
  const slot = document.createElement("div");
  slot.append(document.createElement("span"));
  board.replaceChildren();
  for (let i = 0; i < count; i++) board.append(slot.cloneNode(true));
}

function highlight(name, cells) {
  for (const slot of board.querySelectorAll(`.${name}`)) slot.classList.remove(name);
  for (const cell of cells) board.children[cell]?.classList.add(name);
}

function draw(picture) {
  for (const animation of board.getAnimations({ subtree: true })) animation.cancel();
  const before = drawn?.grid === picture.grid ? drawn.cells : [];
  if (before.length === 0) layOut(picture.grid);
  picture.cells.forEach((kind, index) => {
    if (before[index] === kind) return;
    const { text, shade } = game.kinds[kind];
    const piece = board.children[index].firstChild;
    piece.textContent = (picture.grid[0] === "chess" && CHESSMEN[text.toLowerCase()]) || text;
    piece.dataset.shade = shade;
    piece.parentElement.classList.toggle("outside", shade === 0 && text.trim() === "");
    piece.style.setProperty("--shade", shade);
    piece.style.setProperty("--length", [...text].length);
  });
  element("caption").textContent = picture.caption;
  element("caption").classList.toggle("alone", picture.cells.length === 0);
  highlight("last", []);
  highlight("decisive", []);
  drawn = picture;
}

function markOf(seat) {
  // Colours tell two seats' pieces apart. Other seats go by their numbers.
  if (game.seats.length > 2 || drawn.grid[0] === "tiles") return `${seat + 1}.`;
  if (drawn.grid[0] === "chess") return ["White", "Black"][seat];
  const kind = game.kinds.find(({ shade }) => shade === seat + 1);
  return kind && drawn.grid[0] === "marks" ? kind.text : "●";
}

const isCut = () => game.cut || moves.length - 1 < game.moves;

function moverOf(seat) {
  const { book, random } = game.openings;
  if (position <= book) return "the opening book";
  return position <= book + random ? "a random opening move" : game.seats[seat];
}

// Chess numbers a move of each side together, as a PGN does.
const plyOf = (move) => game.ply + move - 1;
const chessNumber = (move) => Math.floor(plyOf(move) / 2) + 1;

function moveName(move) {
  const last = moves.length - 1;
  if (game.ply === undefined) return `Move ${number(move)} of ${number(last)}`;
  return move === 0 ? "Start" : `Move ${chessNumber(move)} of ${chessNumber(last)}, ${["White", "Black"][plyOf(move) % 2]}`;
}

function listMoves() {
  const list = element("move-list");
  list.hidden = game.ply === undefined;
  const buttons = (list.hidden ? [] : moves.slice(1)).map(({ words }, index) => {
    const move = index + 1;
    const count = plyOf(move) % 2 === 0 ? `${chessNumber(move)}. ` : move === 1 ? `${chessNumber(move)}… ` : "";
    const button = create("button", count + (words[0] ?? "").replace(/^played /, ""));
    button.addEventListener("click", () => jump(move));
    return button;
  });
  list.replaceChildren(...buttons);
}

function markInList() {
  const list = element("move-list");
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const button = list.children[position - 1];
  button?.setAttribute("aria-current", "true");
  list.scrollTop = button ? button.offsetTop - list.clientHeight / 2 : 0;
}

function show(move) {
  position = Math.max(0, Math.min(move, moves.length - 1));
  const { seat, words, marked, picture, scores } = moves[position];
  const isOver = position + 1 === moves.length && !isCut();
  const [reason, decisive] = (isOver && game.end) || ["", []];
  draw(picture);
  highlight("last", marked);
  highlight("decisive", decisive);
  element("position").value = position;
  const last = seat === null ? "" : `: ${moverOf(seat)} ${words.join("; ")}`;
  element("status").textContent = moveName(position) + last;
  const next = game.seats.length > 1 ? moves[position + 1]?.seat : undefined;
  element("turn").textContent = next === undefined ? "" : `${game.seats[next]} to move`;
  // The position's own caption would say that the game goes on.
  if (isOver && !game.end && game.ply !== undefined) element("caption").textContent = "";
  markInList();
  element("viewer").dispatchEvent(new Event("move"));
  element("result").textContent = isOver ? `${game.result}${reason && ": "}${reason}.` : "";
  showSeats(isOver ? (game.counted ?? scores) : scores, isOver);
}

function showSeats(scores, isOver) {
  // Most games of several seats have no score to speak of until they end.
  const scored = game.seats.length === 1 || isOver || new Set(scores).size > 1;
  element("seats").replaceChildren(
    ...game.seats.map((name, index) => {
      const label = document.createElement("bdi");
      label.textContent = scored && index in scores ? `${name}: ${number(scores[index])}` : name;
      if (game.seats.length > 1) Object.assign(label.dataset, { shade: game.seats.length > 2 ? 1 : index + 1, mark: markOf(index) });
      return label;
    }),
  );
}

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const moveTime = () => MOVE_MS / element("speed").value;

function slide(from, to, duration) {
  const [start, end] = [board.children[from], board.children[to]];
  if (!start || !end) return;
  const translate = `${end.offsetLeft - start.offsetLeft}px ${end.offsetTop - start.offsetTop}px`;
  const keyframes = { translate: ["0 0", translate], zIndex: [2, 2] };
  start.firstChild.animate(keyframes, { duration, easing: "ease-in-out", fill: "forwards" });
}

// Animates the next move, unless another command comes first.
async function advance() {
  const own = command;
  if (position + 1 === moves.length) return;
  position++;
  const frames = stillness.matches ? [] : moves[position].frames;
  for (const { picture, slides } of frames) {
    const duration = (0.35 * moveTime()) / Math.sqrt(frames.length);
    draw(picture);
    for (const [from, to] of pairs(slides)) slide(from, to, duration);
    await pause(duration);
    if (own !== command) return;
  }
  show(position);
}

function stop() {
  command++;
  playing = false;
  element("play").textContent = "Play";
}

function jump(to) {
  stop();
  show(to);
  remember();
}

function next() {
  jump(position);
  advance();
  remember();
}

async function togglePlay() {
  if (playing) return jump(position);
  jump(position + 1 === moves.length ? 0 : position);
  const own = command;
  playing = true;
  element("play").textContent = "Pause";
  while (own === command && position + 1 < moves.length) {
    await advance();
    await pause(0.65 * moveTime());
  }
  if (own === command) jump(position);
}

const address = () => `#game=${game.id}&move=${position}`;
const state = () => ({ index: games.indexOf(game) });

// Keeps the move in the address. A browser may refuse many changes in a row, and then gets the last one later.
let retry;
function remember() {
  clearTimeout(retry);
  try {
    history.replaceState(state(), "", address());
  } catch {
    // The retry below tries again.
  }
  if (location.hash !== address()) retry = setTimeout(remember, 1000);
}

// Shows what the address names. One that names a section leaves the viewer alone.
function follow() {
  clearTimeout(retry);
  const wanted = new URLSearchParams(location.hash.slice(1));
  const isWanted = (index) => `${games[index]?.id}` === wanted.get("game");
  const index = [history.state?.index ?? -1, ...games.keys()].find(isWanted);
  element("absent").hidden = !wanted.has("game") || index !== undefined;
  element("absent").textContent = `Game ${wanted.get("game")} is not in this page. topseed replay shows any game.`;
  if (index !== undefined) {
    choose(index);
    show(wanted.get("move") === "end" ? Infinity : Math.floor(wanted.get("move")) || 0);
  } else if (!game || !location.hash) {
    choose(0);
  }
  if (wanted.has("game")) element("viewer").scrollIntoView();
}

function choose(index) {
  stop();
  game = games[index];
  moves = unpack(game);
  drawn = null;
  element("game").value = index;
  element("chosen").textContent = game.label;
  element("chosen").className = game.label.length <= 50 ? "short" : "";
  element("position").max = moves.length - 1;
  const total = game.moves === null ? "" : ` of ${number(game.moves)}`;
  element("cut").textContent = `Only the first ${number(moves.length - 1)}${total} moves fit in this page. ${game.result}.`;
  element("cut").hidden = !isCut();
  element("last-words").textContent = game.note;
  element("last-words").hidden = !game.note;
  element("command").textContent = game.command;
  element("hint").hidden = !game.command;
  listMoves();
  element("viewer").dispatchEvent(new Event("game"));
  show(0);
}

let group;
games.forEach(({ group: label, label: text }, index) => {
  if (group?.label !== label) {
    group = element("game").appendChild(Object.assign(document.createElement("optgroup"), { label }));
  }
  group.append(new Option(text, index));
});

const actions = {
  start: () => jump(0),
  back: () => jump(position - 1),
  play: togglePlay,
  next,
  end: () => jump(Infinity),
};
for (const [id, action] of Object.entries(actions)) element(id).addEventListener("click", action);

// The arrows work anywhere but in a table. The other keys scroll the page, unless the viewer has the focus.
function actionOf({ key, target, altKey, ctrlKey, metaKey, shiftKey }) {
  if (altKey || ctrlKey || metaKey || shiftKey || target.closest(".scroll, .agent")) return undefined;
  const arrows = { ArrowLeft: actions.back, ArrowRight: actions.next };
  if (!target.closest("#viewer") || target.matches("select")) return arrows[key];
  const space = target.matches("button") ? undefined : actions.play;
  return { ...arrows, Home: actions.start, End: actions.end, " ": space }[key];
}

addEventListener("keydown", (event) => {
  const action = actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
});
element("game").addEventListener("change", (event) => {
  choose(event.target.value);
  element("absent").hidden = true;
  clearTimeout(retry);
  history.pushState(state(), "", address());
});
element("position").addEventListener("input", (event) => jump(Number(event.target.value)));
// An empty board is not worth its paper.
addEventListener("beforeprint", () => {
  stop();
  show(position || Infinity);
});
addEventListener("popstate", follow);
element("viewer").hidden = false;
// The rest of the script, which listens for games and moves, must have run first.
queueMicrotask(follow);
