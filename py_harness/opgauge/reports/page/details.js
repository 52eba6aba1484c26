const code = (text) => html("code", {}, text);
const formName = (form) => (data.gradientForms.includes(form) ? `gradient, ${form} mode` : form);

function caseTable(members) {
  const row = (tagName, contents) => html("tr", {}, contents.map((content) => html(tagName, {}, content)));
  const rows = members.map((each) =>
    row("td", [
      [formName(each.form), html("small", {}, data.files.length > 1 && ` in\u00a0${each.file + 1}`)],
      tag(each.status),
      whole(each.values),
      "maxUlp" in each && brief(each.maxUlp),
      "budget" in each && brief(each.budget),
      each.reason && html("small", {}, each.reason),
    ]),
  );
  return html("table", {}, row("th", ["Form", "Status", "Values", "ULP", "Budget", ""]), rows);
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
    html("p", {}, code(each.sweep.maximum)),
    errorPlot(each.sweep),
    histogramPlot(each.sweep.histogram, data.histogramLabels),
  );
}

// The command stays selected, so it can be copied by hand where a browser refuses.
function commandLine(text) {
  const command = html("code", { class: "command" }, text);
  const copy = html("button", { type: "button", class: "copy" }, "Copy");
  copy.addEventListener("click", () => {
    getSelection().selectAllChildren(command);
    if (document.execCommand("copy")) copy.textContent = "Copied";
  });
  return html("div", { class: "rerun" }, command, copy);
}

function findingCard([{ each, finding }, ...alike]) {
  const isWebAddress = /^https?:\/\//.test(finding.link ?? "");
  const others = alike.length ? `, and ${counted(alike.length, "more finding")} like it` : "";
  return html(
    "article",
    { class: "finding" },
    finding.known ? tag("known") : tag("fail", "unexpected"),
    finding.ordinary && tag("ordinary"),
    html("b", {}, caseId(each)),
    html("small", {}, `${source(each)}: ${whole(finding.count)} \u00d7 ${finding.kind} in ${finding.family}${others}`),
    html(
      "p",
      {},
      code(finding.call),
      finding.got && [" gave ", code(finding.got)],
      finding.want && [", right is ", code(finding.want)],
      finding.error && ` (${finding.error})`,
    ),
    finding.message && html("pre", {}, finding.message),
    finding.reason &&
      html(
        "p",
        { class: "hint" },
        `${finding.reason} ${finding.intended ? "Documented as intended. " : ""}`,
        isWebAddress ? html("a", { href: finding.link, rel: "noreferrer" }, "Upstream") : finding.link,
      ),
    commandLine(finding.command),
  );
}

function showFindings(members, view) {
  const findings = members
    .flatMap((each) => findingsOf(each, view).map((finding) => ({ each, finding })))
    .sort(
      ({ finding: a }, { finding: b }) => a.known - b.known || a.rank[0] - b.rank[0] || a.rank[1] - b.rank[1],
    );
  const unexpected = findings.filter(({ finding }) => !finding.known).length;
  // A picked cell shows every finding. The overview shows each fault once.
  const cards = Map.groupBy(findings, ({ each, finding }) => (view.cell ? finding : `${each.file} ${finding.rank[0]}`));
  const heading = `${counted(unexpected, "unexpected finding")}, ${whole(findings.length - unexpected)} known`;
  show("findings", html("h2", {}, heading), paged([...cards.values()], 50, findingCard));
}

function notRunOverview(file, index) {
  const total = file.notRun.reduce((sum, { count }) => sum + count, 0);
  const line = ({ cause, count, extent }) =>
    html("article", {}, html("b", {}, counted(count, "case"), ", "), cause, html("p", { class: "hint" }, extent));
  const heading = `${counted(total, "case")} did not run${source({ file: index })}, for ${counted(file.notRun.length, "cause")}`;
  return total && html("details", {}, html("summary", {}, heading), paged(file.notRun, 20, line));
}

function showDetails(shown, view) {
  const picked = shown.filter((cell) => `${cell.op}/${cell.dtype}` === view.cell);
  const members = (picked.length ? picked : shown).flatMap((cell) => casesOf(cell, view));
  const allCases = picked.flatMap((cell) => cell.cases);
  show("cases", picked.length && [html("h2", {}, view.cell.replace("/", " ")), caseTable(allCases)]);

  // Several files' sweeps of one op stand together, to be compared.
  const sweeps = members.filter((each) => each.sweep).sort((a, b) => caseId(a).localeCompare(caseId(b)));
  show("sweeps", sweeps.length && [html("h2", {}, counted(sweeps.length, "sweep")), paged(sweeps, 2, sweepCard)]);
  show("not-run", !picked.length && data.files.map(notRunOverview));
  showFindings(members, picked.length ? view : { ...view, cell: "" });
}
