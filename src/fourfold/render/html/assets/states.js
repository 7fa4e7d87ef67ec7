/** A control that picks one of several states, whose texts Python has already worked out. */
function makeStates(widget) {
  const facts = dataOf(widget);
  const control = one(widget, "[data-choose]");
  const text = (pattern) => fill(pattern, (name) => facts[name][control.value]);
  const show = () => {
    for (const slot of all(widget, "[data-t]")) {
      slot.textContent = text(slot.dataset.instead || "") || text(slot.dataset.t);
    }
    for (const marker of all(widget, "[data-move]")) marker.setAttribute("transform", text(marker.dataset.move));
    if (control.dataset.speak) control.setAttribute("aria-valuetext", text(control.dataset.speak));
  };
  control.addEventListener("input", () => {
    show();
    if (widget.matches(".switch")) renameCells(widget, Number(control.value));
  });
  show();
}

/** With two classes, the matrix's own cells take their names from the positive class too. */
function renameCells(widget, positive) {
  for (const cell of all(document, ".two [data-cell]")) {
    const [truth, pred] = cell.dataset.cell.split(",").map(Number);
    const role = truth === positive ? (pred === positive ? "TP" : "FN") : pred === positive ? "FP" : pred < 2 ? "TN" : "UN";
    one(cell, ".role").textContent = one(widget, `[data-role="${role}"] strong`).textContent;
  }
  const caption = one(document, ".two .positive");
  if (caption) caption.textContent = one(widget, ".positive").textContent;
}
