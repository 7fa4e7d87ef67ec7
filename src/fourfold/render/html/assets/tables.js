const one = (parent, selector) => parent.querySelector(selector);
const all = (parent, selector) => [...parent.querySelectorAll(selector)];
const dataOf = (widget) => JSON.parse(one(widget, ":scope > script").textContent);
const fill = (pattern, fact) =>
  pattern.replace(/\{(\w+)(?:\|([^|}]*)\|([^|}]*))?\}/g, (_, name, single, plural) =>
    single === undefined ? fact(name) : fact(name) === "1" ? single : plural,
  );

function makeSortable(table) {
  const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });
  all(table, "thead th").forEach((header) => {
    one(header, "button").addEventListener("click", () => {
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      all(table, "thead th").forEach((other) => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const rows = [...table.tBodies[0].rows].map((row) => {
        const cell = row.cells[header.cellIndex];
        return { row, text: cell.textContent, value: Number(cell.dataset.v) };
      });
      const compare = header.matches(".words")
        ? (a, b) => sign * collator.compare(a.text, b.text)
        : (a, b) => isNaN(a.value) - isNaN(b.value) || sign * (a.value - b.value) || 0; // undefined comes last
      table.tBodies[0].append(...rows.sort(compare).map(({ row }) => row));
    });
  });
}

function makeFilter(input) {
  input.addEventListener("input", () => {
    const wanted = input.value.trim().toLowerCase();
    for (const row of all(input.parentElement.nextElementSibling, "tbody tr")) {
      row.hidden = !row.cells[0].textContent.toLowerCase().includes(wanted);
    }
  });
}

/** The sampled rows of one cell, where the page was given any. */
function showRows(widget, data, place) {
  const box = one(widget, ".examples");
  if (!box) return;
  const rows = data.rows.cells[place];
  if (!rows) return box.replaceChildren(data.empty);
  const table = document.createElement("table");
  const add = (part, tag, texts) => {
    const cells = texts.map((textContent) => Object.assign(document.createElement(tag), { textContent, className: "words" }));
    part.insertRow().append(...cells);
  };
  table.createCaption().textContent = one(widget, ".readout").textContent.split("\n")[0];
  add(table.createTHead(), "th", data.rows.columns);
  const body = table.createTBody();
  rows.forEach((row) => add(body, "td", row));
  box.replaceChildren(table);
}
