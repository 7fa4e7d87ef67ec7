/** The matrix of many classes, as a window that moves and zooms. Returns a function that goes to a cell. */
function makeMap(widget) {
  const data = dataOf(widget);
  const { names, words } = data;
  const canvas = one(widget, "canvas");
  const classes = data.order.length;
  const order = names.length > classes ? [...data.order, classes] : data.order; // "no prediction" comes last
  const size = order.length;
  const place = [];
  order.forEach((index, at) => (place[index] = at));
  const byTruth = names.map(() => new Map());
  data.truth.forEach((truth, cell) => byTruth[truth].set(data.pred[cell], cell));

  // Positions are [truth, pred] in the drawn order, whichever way round the axes are.
  const close = () => Math.min(size, canvas.clientWidth < 500 ? 10 : 18);
  const view = { from: [0, 0], span: close(), cursor: [0, 0], swapped: false };
  const turned = (pair) => (view.swapped ? [pair[1], pair[0]] : pair);
  const clamp = (value, most) => Math.max(0, Math.min(value, most));
  const layout = () => {
    const width = canvas.clientWidth;
    const margin = width / view.span >= 14 ? Math.min(170, width * 0.3) : 24;
    return { width, margin, cell: (width - margin) / view.span };
  };

  function zoom(span, centre = view.cursor) {
    view.span = Math.min(size, Math.max(6, Math.round(span)));
    view.from = centre.map((at) => clamp(at - Math.floor(view.span / 2), size - view.span));
    draw();
  }

  function colour(name) {
    canvas.style.color = `var(--${name})`;
    return getComputedStyle(canvas).color;
  }

  function draw() {
    const { width, margin, cell } = layout();
    const pen = canvas.getContext("2d");
    canvas.width = canvas.height = width * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    const [ink, quiet, card, right, wrong] = ["ink", "quiet", "card", "right", "wrong"].map(colour);
    const font = (pixels, weight = 400) => (pen.font = `${weight} ${pixels}px ${getComputedStyle(canvas).fontFamily}`);
    const corner = (at) => turned(at.map((value, axis) => margin + (value - view.from[axis]) * cell));
    const gap = cell > 8 ? 1 : 0;
    pen.fillStyle = card;
    pen.fillRect(margin, margin, width, width);
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    const shares = widget.dataset.showing === "shares";
    font(Math.min(14, cell * (shares ? 0.32 : 0.45)));
    data.truth.forEach((truth, index) => {
      const [y, x] = corner([place[truth], place[data.pred[index]]]);
      if (Math.min(x, y) < margin - 0.01 || Math.max(x, y) > width - cell / 2) return;
      const isRight = truth === data.pred[index];
      const strength = data.strength[index] / 99;
      const side = Math.max(cell - gap, isRight ? 0.6 : 1 + 3 * strength);
      pen.globalAlpha = isRight ? 0.1 + 0.3 * strength : cell < 18 ? 0.25 + 0.75 * strength : 0.1 + 0.6 * strength;
      pen.fillStyle = isRight ? right : wrong;
      pen.fillRect(x, y, side, side);
      pen.globalAlpha = 1;
      pen.fillStyle = ink;
      if (cell >= 18) pen.fillText(data.texts[data.text[index]][Number(shares)], x + side / 2, y + side / 2 + 1, side - 2);
    });
    const [y, x] = corner(view.cursor);
    const grow = Math.max(0, (8 - cell) / 2);
    pen.strokeStyle = ink;
    pen.lineWidth = 2;
    if (Math.min(x, y) >= margin - 0.01) pen.strokeRect(x - grow, y - grow, cell - gap + 2 * grow, cell - gap + 2 * grow);

    const [down, across] = turned([0, 1]);
    const titles = [words.truth, words.pred];
    const write = (text, left, top, upright, align) => {
      pen.save();
      pen.translate(left, top);
      if (!upright) pen.rotate(-Math.PI / 2);
      pen.textAlign = align;
      pen.fillText(text, 0, 0);
      pen.restore();
    };
    font(13, 600);
    pen.fillStyle = quiet;
    write(titles[across], (width + margin) / 2, 9, true, "center");
    write(titles[down], 9, (width + margin) / 2, false, "center");
    if (margin <= 24) return;
    pen.fillStyle = ink;
    for (let step = 0; step < view.span; step++) {
      for (const axis of [down, across]) {
        const at = view.from[axis] + step;
        font(Math.min(13, cell * 0.85), at === view.cursor[axis] ? 700 : 400);
        let text = names[order[at]].slice(0, 60);
        while (text.length > 1 && pen.measureText(text).width > margin - 28) text = text.slice(0, -2) + "…";
        const middle = margin + (step + 0.5) * cell;
        if (axis === down) write(text, margin - 6, middle, true, "right");
        else write(text, middle, margin - 6, false, "left");
      }
    }
  }

  const errorsOf = (truth) =>
    [...byTruth[truth]].filter(([pred]) => pred !== truth).sort((a, b) => data.text[b[1]] - data.text[a[1]]);

  function say(at) {
    const [truth, pred] = at.map((value) => order[value]);
    if (truth === classes) return;
    const quoted = (index) => fill(words.quoted, () => names[index]);
    const [count, share] = data.texts[data.text[byTruth[truth].get(pred)]] ?? ["0", "0%"];
    const facts = { count, share, truth: quoted(truth), pred: quoted(pred), support: data.support[truth] };
    const sentence = truth === pred ? words.cell_right : pred === classes ? words.cell_blank : words.cell_wrong;
    const list = errorsOf(truth).slice(0, 4).map(([other, cell]) => `${names[other]} (${data.texts[data.text[cell]][0]})`);
    const more = list.length ? "\n" + fill(words.errors_for, () => list.join(words.comma)) : "";
    one(widget, ".readout").textContent = fill(sentence, (name) => facts[name]) + more;
  }

  function choose(at, rows = true) {
    view.cursor = at;
    say(at);
    if (rows) showRows(widget, data, at.map((value) => order[value]).join(","));
  }

  function go(truth, pred, rows = true) {
    const at = [place[truth], place[pred]];
    const middle = Math.round((at[0] + at[1]) / 2);
    choose(at, rows);
    zoom(close(), Math.abs(at[0] - at[1]) < close() - 2 ? [middle, middle] : at);
  }

  function under(event) {
    const { margin, cell } = layout();
    const steps = turned([event.offsetY, event.offsetX]).map((offset) => Math.floor((offset - margin) / cell));
    return steps.every((step) => step >= 0 && step < view.span) && steps.map((step, axis) => view.from[axis] + step);
  }

  canvas.addEventListener("pointermove", (event) => under(event) && say(under(event)));
  canvas.addEventListener("pointerleave", () => say(view.cursor));
  canvas.addEventListener("click", (event) => {
    if (!under(event)) return;
    choose(under(event));
    if (layout().cell < 18) zoom(Math.max(close(), view.span / 6));
    else draw();
  });
  const zooms = { in: () => zoom(view.span / 2), out: () => zoom(view.span * 2), all: () => zoom(size) };
  all(widget, "[data-zoom]").forEach((button) => button.addEventListener("click", zooms[button.dataset.zoom]));
  canvas.addEventListener("keydown", (event) => {
    const step = ARROWS[event.key];
    const change = { "+": zooms.in, "=": zooms.in, "-": zooms.out }[event.key];
    if (event.ctrlKey || event.metaKey || !(step || change)) return;
    event.preventDefault();
    if (change) return change();
    choose(turned(step).map((move, axis) => clamp(view.cursor[axis] + move * Math.ceil(view.span / 40), size - 1)));
    view.from = view.from.map((from, axis) => Math.min(view.cursor[axis], Math.max(from, view.cursor[axis] - view.span + 1)));
    draw();
  });

  const search = one(widget, "input");
  const folded = names.slice(0, classes).map((name) => name.toLowerCase());
  one(widget, "datalist").append(...names.slice(0, Math.min(classes, 3000)).map((name) => new Option(name)));
  search.addEventListener("input", () => {
    const wanted = search.value.trim().toLowerCase();
    if (!wanted) return;
    const tests = [(name) => name === wanted, (name) => name.startsWith(wanted), (name) => name.includes(wanted)];
    const truth = [data.ids.indexOf(wanted), ...tests.map((test) => folded.findIndex(test))].find((index) => index >= 0);
    if (truth === undefined) one(widget, ".readout").textContent = words.not_found;
    else go(truth, errorsOf(truth)[0]?.[0] ?? truth);
  });

  makeViewControls(widget, (swapped) => {
    view.swapped = swapped;
    draw();
  });
  new ResizeObserver(draw).observe(canvas);
  addEventListener("recolour", draw);
  for (const query of ["(prefers-color-scheme: dark)", "print"]) matchMedia(query).addEventListener("change", draw);
  go(...data.first, false);
  return go;
}
