const data = JSON.parse(document.getElementById("data").textContent);
// A cell takes the first of these that any of its cases has.
const STATUSES = ["fail", "known", "pass", "unsupported", "skipped"];

function verdictOf(members) {
  // An empty or invalid call can pass with no kernel, and must not make the cell look supported.
  const telling = members.filter((each) => each.status !== "pass" || each.values);
  return STATUSES.find((name) => telling.some((each) => each.status === name)) ?? "pass";
}

// One op and dtype in one file. Its verdict comes from all its cases, whatever the filters are.
const cells = data.files.flatMap((file, index) =>
  file.cells.map(({ op, dtype, cases }) => ({
    op,
    dtype,
    file: index,
    verdict: verdictOf(cases),
    cases: cases.map((each) => ({ findings: [], ...each, op, dtype, file: index })),
  })),
);

const source = (each) => (data.files.length > 1 ? ` in ${each.file + 1}. ${data.files[each.file].title}` : "");
const caseId = (each) => `${each.op}/${each.dtype}/${each.form}`;

function findingsOf(each, { kind, ordinary, status }) {
  return each.findings.filter(
    (finding) =>
      (!kind || finding.kind === kind) && (!ordinary || finding.ordinary) && (status !== "fail" || !finding.known),
  );
}

function casesOf(cell, view) {
  return cell.cases.filter(
    (each) =>
      (!view.status || each.status === view.status) &&
      (!(view.kind || view.ordinary) || findingsOf(each, view).length),
  );
}

function cellsIn(view) {
  const words = (view.op ?? "").toLowerCase().split(/[\s,]+/).filter(Boolean);
  return cells.filter(
    (cell) =>
      (!words.length || words.some((word) => cell.op.includes(word))) &&
      (!view.dtype || cell.dtype === view.dtype) &&
      (!view.file || cell.file + 1 === Number(view.file)) &&
      (view.status !== "pass" || cell.verdict === "pass") &&
      casesOf(cell, view).length,
  );
}
