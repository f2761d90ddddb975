// Sorts a table by the column whose heading is pressed, and shows one agent's record on request.
// For paper, it cuts a table that is too wide into pieces.

// The first press puts the best first. Empty cells go last either way.
function sortBy(heading) {
  const table = heading.closest("table");
  const reversed = { ascending: "descending", descending: "ascending" };
  const order = reversed[heading.ariaSort] ?? heading.dataset.first ?? "ascending";
  for (const other of heading.parentElement.children) other.ariaSort = null;
  heading.ariaSort = order;

  const isText = heading.classList.contains("text");
  const key = (row) => {
    const cell = row.cells[heading.cellIndex];
    return (isText ? cell.textContent : cell.dataset.key) || null;
  };
  const compare = isText ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;
  const rows = [...table.tBodies[0].rows].map((row) => [key(row), row]);
  rows.sort(([a], [b]) => {
    if (a === null || b === null) return (a === null) - (b === null);
    return order === "descending" ? compare(b, a) : compare(a, b);
  });
  table.tBodies[0].append(...rows.map(([, row]) => row));
}

// One agent's record as a body for the table of pairs.
function recordBody({ agent, columns }, headings) {
  const body = document.createElement("tbody");
  const cells = new Map(columns);
  for (const index of columns[0][1].keys()) {
    const row = body.insertRow();
    for (const heading of headings) {
      const [text, key] = heading.cellIndex === 0 ? [agent] : (cells.get(heading.textContent)?.[index] ?? [""]);
      const cell = row.insertCell();
      cell.className = heading.className;
      cell.append(heading.className ? Object.assign(document.createElement("bdi"), { textContent: text }) : text);
      if (typeof key === "number") cell.dataset.key = key;
    }
  }
  return body;
}

function offerRecords(section, records, limit) {
  const table = section.querySelector("table");
  const note = section.querySelector(".note");
  const headings = [...table.tHead.rows[0].cells];
  const all = { body: table.tBodies[0], note: note.textContent };
  const choice = Object.assign(document.createElement("select"), { className: "agent", autocomplete: "off" });
  if (section.id === "pairs") choice.id = "agent";
  choice.ariaLabel = "Whose record to show";
  choice.append(new Option("All agents", ""), ...records.map(({ agent }, index) => new Option(agent, index)));
  if (limit) choice.append(Object.assign(new Option(limit), { disabled: true }));
  choice.addEventListener("change", () => {
    const record = records[choice.value];
    table.tBodies[0].replaceWith(record ? recordBody(record, headings) : all.body);
    note.textContent = (record ?? all).note;
    section.classList.toggle("picked", Boolean(record));
    for (const heading of headings) heading.ariaSort = null;
  });
  section.querySelector("h2").after(choice);
}

for (const heading of document.querySelectorAll("th")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  heading.append(button);
  heading.addEventListener("click", () => sortBy(heading));
}

for (const script of document.querySelectorAll(".records")) {
  const records = JSON.parse(script.textContent);
  if (records.length > 1) offerRecords(script.previousElementSibling, records, script.dataset.note);
}

// A copy of the table with only these columns.
function piece(table, columns) {
  const copy = table.cloneNode(true);
  copy.removeAttribute("data-printed");
  copy.className = "piece";
  for (const row of copy.rows) row.replaceChildren(...columns.map((column) => row.cells[column]));
  return copy;
}

addEventListener("beforeprint", () => {
  for (const table of document.querySelectorAll("[data-printed]")) {
    table.parentElement.replaceChildren(table, ...JSON.parse(table.dataset.printed).map((columns) => piece(table, columns)));
  }
});
addEventListener("afterprint", () => document.querySelectorAll(".piece").forEach((table) => table.remove()));
