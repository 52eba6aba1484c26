const matrix = document.getElementById("matrix");
const MARKS = { fail: "\u2717", known: "!", pass: "\u2713" };

function stripe(cell) {
  if (!cell) return html("span");
  const refused = cell.cases.filter((each) => each.status === "unsupported").length;
  const isPartly = refused > 0 && cell.verdict !== "unsupported";
  const measured = cell.cases.filter((each) => "maxUlp" in each);
  const worst = measured.reduce((a, b) => (b.maxUlp > a.maxUlp ? b : a), measured[0]);
  const title = [
    cell.verdict + source(cell),
    worst && "budget" in worst && `${brief(worst.maxUlp)} ULP in ${worst.form}, budget ${worst.budget}`,
    isPartly && `${counted(refused, "form")} unsupported`,
  ];
  return html(
    "span",
    { class: isPartly ? `${cell.verdict} partly` : cell.verdict, title: title.filter(Boolean).join("; ") },
    worst ? brief(worst.maxUlp) : (MARKS[cell.verdict] ?? "\u2013"),
  );
}

function cellButton(ofFiles, files) {
  if (!ofFiles) return html("td");
  const { op, dtype } = ofFiles[0];
  const label = `${op} ${dtype}: ${ofFiles.map((cell) => cell.verdict).join(", ")}`;
  const attributes = { "data-op": op, "data-dtype": dtype, "aria-label": label, "aria-pressed": false, tabindex: -1 };
  const stripes = files.map((file) => stripe(ofFiles.find((cell) => cell.file === file)));
  return html("td", {}, html("button", attributes, stripes));
}

function showMatrix(shown) {
  const present = new Set(shown.map((cell) => cell.dtype));
  const dtypes = data.dtypes.filter((dtype) => present.has(dtype));
  const files = [...new Set(shown.map((cell) => cell.file))];
  const byOp = Map.groupBy(shown, (cell) => cell.op);
  const rows = [...byOp.keys()].sort().map((op) => {
    const byDtype = Map.groupBy(byOp.get(op), (cell) => cell.dtype);
    const buttons = dtypes.map((dtype) => cellButton(byDtype.get(dtype), files));
    return html("tr", {}, html("th", { scope: "row" }, op), buttons);
  });
  const headings = dtypes.map((dtype) => html("th", { scope: "col" }, html("span", {}, dtype)));
  show(
    "matrix",
    !shown.length && html("caption", {}, "No case matches the filters."),
    html("thead", {}, html("tr", {}, html("th"), headings)),
    html("tbody", {}, rows),
  );
  makeTabStop(matrix.querySelector("button"));
}

const nameOf = (button) => `${button.dataset.op}/${button.dataset.dtype}`;

function markPicked(name) {
  matrix.querySelector('[aria-pressed="true"]')?.setAttribute("aria-pressed", false);
  const button = name && [...matrix.querySelectorAll("button")].find((each) => nameOf(each) === name);
  if (!button) return;
  button.setAttribute("aria-pressed", true);
  button.scrollIntoView({ block: "nearest", inline: "nearest" });
  makeTabStop(button);
}

// The whole matrix is one stop of the Tab key, so that the findings are one more away.
function makeTabStop(button) {
  matrix.querySelector('[tabindex="0"]')?.setAttribute("tabindex", -1);
  button?.setAttribute("tabindex", 0);
}

matrix.addEventListener("keydown", (event) => {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  const from = event.target.closest("td");
  if (!step || !from || event.altKey) return;
  event.preventDefault();
  let [row, column] = [from.parentNode.rowIndex, from.cellIndex];
  for (let place = from; place; ) {
    place = matrix.rows[(row += step[0])]?.cells[(column += step[1])];
    const button = place?.querySelector("button");
    if (button) {
      makeTabStop(button);
      return button.focus();
    }
  }
});
