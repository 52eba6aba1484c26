// The address holds the whole view, so that it can be shared, and Back and Forward work.
const filters = document.getElementById("filters");
const details = document.getElementById("details");
const viewInAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
let drawnFor = null;

function go(view, { replace = false } = {}) {
  const address = "#" + new URLSearchParams(Object.entries(view).filter(([, value]) => value));
  history[replace ? "replaceState" : "pushState"](null, "", address);
  draw();
}

function draw() {
  const { cell, ...chosen } = viewInAddress();
  for (const field of filters.querySelectorAll("[name]")) {
    const value = chosen[field.name] ?? "";
    if (field.type === "checkbox") field.checked = Boolean(value);
    else if (field.value !== value) field.value = value;
  }
  const shown = cellsIn(chosen);
  // Drawing the matrix again would take the keyboard's focus from it.
  if (drawnFor !== JSON.stringify(chosen)) showMatrix(shown);
  drawnFor = JSON.stringify(chosen);
  markPicked(cell);
  showDetails(shown, { ...chosen, cell });
  details.scrollTop = 0;
  if (cell && details.offsetTop > matrix.parentNode.offsetTop) details.scrollIntoView();
}

function fileLine(file, index) {
  const members = cells.filter((cell) => cell.file === index).flatMap((cell) => cell.cases);
  const byStatus = Map.groupBy(members, (each) => each.status);
  const unexpected = members.flatMap((each) => each.findings).filter((finding) => !finding.known).length;
  return html(
    "li",
    {},
    html("b", {}, file.title, ": "),
    html("span", { class: unexpected ? "warning" : "" }, counted(unexpected, "unexpected finding"), ". "),
    STATUSES.filter((status) => byStatus.has(status)).map((status) =>
      tag(status, `${whole(byStatus.get(status).length)} ${status}`),
    ),
    file.warning && html("span", { class: "warning" }, file.warning, " "),
    html("small", {}, `${file.name}: ${file.facts}`),
  );
}

function offer(name, values, text = (value) => value) {
  filters.elements[name].append(...values.map((value) => html("option", { value }, text(value))));
}

show("files", data.files.map(fileLine));
show("legend", [...STATUSES.map((status) => tag(status)), tag("pass partly", "some forms unsupported")]);
const everyFinding = cells.flatMap((cell) => cell.cases.flatMap((each) => each.findings));
offer("dtype", data.dtypes);
offer("status", STATUSES);
offer("kind", [...new Set(everyFinding.map((finding) => finding.kind))].sort());
offer("file", data.files.map((_, index) => index + 1), (number) => `${number}. ${data.files[number - 1].name}`);

filters.addEventListener("input", (event) => {
  // A word that is being typed is one step of the history.
  const replace = event.target.name === "op" && "op" in viewInAddress();
  go(Object.fromEntries(new FormData(filters)), { replace });
});
filters.addEventListener("reset", () => go({}));
filters.addEventListener("submit", (event) => event.preventDefault());
matrix.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  const view = viewInAddress();
  if (button) go({ ...view, cell: nameOf(button) === view.cell ? "" : nameOf(button) });
});
addEventListener("popstate", draw);
addEventListener("pageshow", draw);
draw();
