const root = document.documentElement;
root.classList.add("js");

one(document, ".theme").addEventListener("click", () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  dispatchEvent(new Event("recolour"));
});

all(document, "table.sortable").forEach(makeSortable);
all(document, "input.filter").forEach(makeFilter);
all(document, "[data-states]").forEach(makeStates);

const table = one(document, ".matrix[data-showing]");
const map = one(document, ".map");
const locate = table ? makeMatrix(table) : map && makeMap(map);
for (const link of all(document, "[data-locate]")) {
  link.addEventListener("click", () => {
    locate(...link.dataset.locate.split(",").map(Number));
    (table || map).scrollIntoView({ block: "center" });
  });
}
