const data = JSON.parse(document.getElementById("data").textContent);
// A cell takes the first of these that any of its cases has.
const STATUSES = ["fail", "known", "pass", "unsupported", "skipped"];
const filters = document.getElementById("filters");
const cases = data.files.flatMap((file, index) =>
  file.cells.flatMap(({ op, dtype, cases }) =>
    cases.map((each) => ({ findings: [], ...each, op, dtype, file: index })),
  ),
);
let picked = null;

const tag = (status, text = status) => html("span", { class: `tag ${status}` }, text);
const source = (each) => (data.files.length > 1 ? ` in ${each.file + 1}. ${data.files[each.file].title}` : "");
const caseId = (each) => `${each.op}/${each.dtype}/${each.form}`;

function filteredCases() {
  const { op, dtype, status, kind, file } = Object.fromEntries(new FormData(filters));
  const words = op.toLowerCase().split(/[\s,]+/).filter(Boolean);
  return cases.filter(
    (each) =>
      (!words.length || words.some((word) => each.op.includes(word))) &&
      (!dtype || each.dtype === dtype) &&
      (!status || each.status === status) &&
      (!file || each.file === Number(file)) &&
      (!kind || each.findings.some((finding) => finding.kind === kind)),
  );
}

function stripe(members) {
  if (!members) return html("span");
  // An empty or invalid call can pass with no kernel, and must not make the cell look supported.
  const telling = members.filter((each) => each.status !== "pass" || each.values);
  const status = STATUSES.find((name) => telling.some((each) => each.status === name)) ?? "pass";
  const refused = members.filter((each) => each.status === "unsupported").length;
  const isPartly = refused > 0 && status !== "unsupported";
  const errors = members.filter((each) => "maxUlp" in each).map((each) => each.maxUlp);
  const mark = { fail: "\u2717", known: "!", pass: "\u2713" }[status] ?? "\u2013";
  const title = `${status}${source(members[0])}${isPartly ? `, ${counted(refused, "form")} unsupported` : ""}`;
  const style = isPartly ? `${status} partly` : status;
  return html("span", { class: style, title }, errors.length ? brief(Math.max(...errors)) : mark);
}

function cell(op, dtype, members, files) {
  if (!members) return html("td");
  const byFile = Map.groupBy(members, (each) => each.file);
  const attributes = { "data-op": op, "data-dtype": dtype, "aria-label": `${op} ${dtype}`, "aria-pressed": false };
  return html("td", {}, html("button", attributes, files.map((file) => stripe(byFile.get(file)))));
}

function showMatrix(shown) {
  const present = new Set(shown.map((each) => each.dtype));
  const dtypes = data.dtypes.filter((dtype) => present.has(dtype));
  const files = [...new Set(shown.map((each) => each.file))];
  const byOp = Map.groupBy(shown, (each) => each.op);
  const rows = [...byOp.keys()].sort().map((op) => {
    const byDtype = Map.groupBy(byOp.get(op), (each) => each.dtype);
    const cells = dtypes.map((dtype) => cell(op, dtype, byDtype.get(dtype), files));
    return html("tr", {}, html("th", { scope: "row" }, op), cells);
  });
  const headings = dtypes.map((dtype) => html("th", { scope: "col" }, html("span", {}, dtype)));
  show(
    "matrix",
    !shown.length && html("caption", {}, "No case matches the filters."),
    html("thead", {}, html("tr", {}, html("th"), headings)),
    html("tbody", {}, rows),
  );
}

function caseTable(members) {
  const row = (tagName, cells) => html("tr", {}, cells.map((content) => html(tagName, {}, content)));
  const rows = members.map((each) =>
    row("td", [
      [each.form, html("small", {}, source(each))],
      tag(each.status),
      whole(each.values),
      "maxUlp" in each && brief(each.maxUlp),
      each.reason && html("small", {}, each.reason),
    ]),
  );
  return html("table", {}, row("th", ["Form", "Status", "Values", "ULP", ""]), rows);
}

function sweepCard(each) {
  const isWhole = !data.files[each.file].warning;
  const extent = (isWhole ? "" : "part of ") + (each.sweep.exhaustive ? "an exhaustive sweep" : "a sample");
  return html(
    "article",
    { class: "sweep" },
    tag(each.status),
    html("b", {}, `${each.op} ${each.dtype}`),
    html("small", {}, `${source(each)}: ${counted(each.values, "value")}, ${extent}`),
    html("p", {}, html("code", {}, each.sweep.maximum)),
    errorPlot(each.sweep),
    histogramPlot(each.sweep.histogram, data.histogramLabels),
  );
}

function findingCard({ each, finding }) {
  const code = (text) => html("code", {}, text);
  const isWebAddress = /^https?:\/\//.test(finding.link ?? "");
  return html(
    "article",
    { class: "finding" },
    tag(finding.known ? "known" : "fail", finding.kind),
    html("b", {}, caseId(each)),
    html("small", {}, `${source(each)}: ${whole(finding.count)} in ${finding.family}`),
    html(
      "p",
      {},
      code(finding.call),
      finding.got && [" gave ", code(finding.got)],
      finding.want && [", right is ", code(finding.want)],
      finding.kind === "accuracy" && finding.ulp && ` (${brief(finding.ulp)} ULP)`,
    ),
    finding.message && html("pre", {}, finding.message),
    finding.reason &&
      html(
        "p",
        { class: "hint" },
        `Known: ${finding.reason} `,
        isWebAddress ? html("a", { href: finding.link, rel: "noreferrer" }, "Upstream") : finding.link,
      ),
    html("code", { class: "command" }, finding.command),
  );
}

function showDetails(shown) {
  const members = picked ? shown.filter((each) => each.op === picked.op && each.dtype === picked.dtype) : shown;
  show("cases", picked && [html("h2", {}, `${picked.op} ${picked.dtype}`), caseTable(members)]);

  // Several files' sweeps of one op stand together, to be compared.
  const sweeps = members.filter((each) => each.sweep).sort((a, b) => caseId(a).localeCompare(caseId(b)));
  show("sweeps", sweeps.length && [html("h2", {}, counted(sweeps.length, "sweep")), paged(sweeps, 2, sweepCard)]);

  const kind = filters.elements.kind.value;
  const findings = members
    .flatMap((each) => each.findings.map((finding) => ({ each, finding })))
    .filter(({ finding }) => !kind || finding.kind === kind)
    .sort(({ finding: a }, { finding: b }) => a.known - b.known || a.rank - b.rank || b.ulp - a.ulp);
  const heading = counted(findings.length, "finding") + (findings.length > 1 ? ", unexpected and worst first" : "");
  show("findings", html("h2", {}, heading), paged(findings, 50, findingCard));
}

function refresh() {
  picked = null;
  const shown = filteredCases();
  showMatrix(shown);
  showDetails(shown);
}

function pick(event) {
  const button = event.target.closest("button");
  if (!button) return;
  const previous = document.querySelector('#matrix [aria-pressed="true"]');
  previous?.setAttribute("aria-pressed", false);
  picked = button === previous ? null : { ...button.dataset };
  if (picked) button.setAttribute("aria-pressed", true);
  showDetails(filteredCases());
  document.getElementById("details").scrollTop = 0;
}

function fileLine(file, index) {
  const byStatus = Map.groupBy(cases.filter((each) => each.file === index), (each) => each.status);
  const present = STATUSES.filter((status) => byStatus.has(status));
  return html(
    "li",
    {},
    html("b", {}, file.title, " "),
    present.map((status) => tag(status, `${whole(byStatus.get(status).length)} ${status}`)),
    file.warning && html("span", { class: "warning" }, file.warning, " "),
    html("small", {}, `${file.name}: ${file.facts}`),
  );
}

function offer(name, values, text = (value) => value) {
  filters.elements[name].append(...values.map((value) => html("option", { value }, text(value))));
}

show("files", data.files.map(fileLine));
show("legend", [...STATUSES.map((status) => tag(status)), tag("pass partly", "some forms unsupported")]);
offer("dtype", data.dtypes);
offer("status", STATUSES);
offer("kind", [...new Set(cases.flatMap((each) => each.findings.map((finding) => finding.kind)))].sort());
offer("file", [...data.files.keys()], (index) => `${index + 1}. ${data.files[index].name}`);
filters.addEventListener("input", refresh);
// The fields still hold their old values while `reset` is being handled.
filters.addEventListener("reset", () => setTimeout(refresh));
filters.addEventListener("submit", (event) => event.preventDefault());
document.getElementById("matrix").addEventListener("click", pick);
refresh();
