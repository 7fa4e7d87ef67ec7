const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** The buttons for counts or shares and for swapping the axes. `changed` is told whether they are swapped. */
function makeViewControls(widget, changed) {
  const swap = one(widget, "[data-swap]");
  const swapped = () => swap.getAttribute("aria-pressed") === "true";
  swap.addEventListener("click", () => {
    swap.setAttribute("aria-pressed", !swapped());
    changed(swapped());
  });
  for (const button of all(widget, "[data-show]")) {
    button.addEventListener("click", () => {
      all(widget, "[data-show]").forEach((other) => other.setAttribute("aria-pressed", other === button));
      widget.dataset.showing = button.dataset.show;
      changed(swapped());
    });
  }
}

/** The table of a few classes. Returns a function that goes to a cell. */
function makeMatrix(widget) {
  const data = dataOf(widget);
  const views = all(widget, ":scope > .scroll:not(.examples)");
  const cells = all(widget, "[data-cell]");
  const say = (cell) => (one(widget, ".readout").textContent = cell.dataset.says);
  const choose = (cell) => {
    say(cell);
    cells.forEach((other) => other.classList.toggle("chosen", other.dataset.cell === cell.dataset.cell));
    showRows(widget, data, cell.dataset.cell);
  };
  makeViewControls(widget, (swapped) => views.forEach((view, at) => (view.hidden = at !== Number(swapped))));
  for (const cell of cells) {
    cell.addEventListener("pointerenter", () => say(cell));
    cell.addEventListener("click", () => choose(cell));
    cell.addEventListener("focus", () => {
      cells.forEach((other) => (other.tabIndex = other.dataset.cell === cell.dataset.cell ? 0 : -1));
      say(cell);
    });
    cell.addEventListener("keydown", (event) => {
      const step = ARROWS[event.key];
      if (step) {
        const row = cell.closest("tbody").rows[cell.parentElement.sectionRowIndex + step[0]];
        const next = row?.cells[cell.cellIndex + step[1]];
        if (next?.dataset.cell) next.focus();
      } else if (event.key === "Enter" || event.key === " ") choose(cell);
      else return;
      event.preventDefault();
    });
  }
  return (truth, pred) => {
    const cell = one(views.find((view) => !view.hidden), `[data-cell="${truth},${pred}"]`);
    cell.focus({ preventScroll: true });
    choose(cell);
  };
}
