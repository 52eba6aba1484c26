const PLOT = { width: 560, height: 200, left: 54, right: 550, top: 22, bottom: 148, zero: 164 };
// A logarithmic axis has no zero, so an error of 0 has a line of its own. Other small ones are drawn at this one.
const LEAST_ULP = 0.125;

function errorPlot(sweep) {
  const points = sweep.byExponent;
  if (!points.length) return null;
  const exponents = points.map(([, exponent]) => exponent);
  const first = Math.min(...exponents) - 1;
  const last = Math.max(...exponents) + 1;
  const height = (ulp) => Math.log2(Math.max(ulp, LEAST_ULP));
  const low = height(0);
  const high = Math.ceil(height(Math.max(1, sweep.budget ?? 0, ...points.map((point) => point[2]))) + 0.1);
  const x = (exponent) => PLOT.left + ((exponent - first) / (last - first)) * (PLOT.right - PLOT.left);
  const y = (power) => PLOT.bottom - ((power - low) / (high - low)) * (PLOT.bottom - PLOT.top);
  const level = (ulp) => (ulp ? y(height(ulp)) : PLOT.zero);
  const rule = (top, style) => svg("line", { class: style, x1: PLOT.left, x2: PLOT.right, y1: top, y2: top });
  const label = (text, left, top, anchor, style = "") =>
    svg("text", { x: left, y: top, "text-anchor": anchor, class: style }, text);

  return svg(
    "svg",
    { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": "Error against input" },
    [rule(PLOT.zero, "grid"), label("0", PLOT.left - 6, PLOT.zero + 4, "end")],
    [low, ...ticks(low + (high - low) / 10, high, 6)].map((power) => [
      rule(y(power), "grid"),
      label(errorLabel(power, power === low), PLOT.left - 6, y(power) + 4, "end"),
    ]),
    ticks(first, last, 9).map((exponent) => label(magnitude(exponent), x(exponent), PLOT.zero + 15, "middle")),
    label("largest error, in ULPs", 0, 11, "start"),
    label("magnitude of the first operand", PLOT.width / 2, PLOT.height - 4, "middle"),
    label("\u25cf positive", PLOT.right - 80, 11, "end", "positive"),
    label("\u25cf negative", PLOT.right, 11, "end", "negative"),
    sweep.budget > 0 && [
      rule(level(sweep.budget), "budget"),
      label(`budget ${sweep.budget}`, PLOT.right, level(sweep.budget) - 4, "end"),
    ],
    // Negative inputs get the larger dot, underneath, so that an odd or even function shows both.
    points.toSorted((a, b) => b[0] - a[0]).map(([negative, exponent, ulp]) =>
      svg(
        "circle",
        { class: negative ? "negative" : "positive", cx: x(exponent), cy: level(ulp), r: negative ? 2.6 : 1.6 },
        svg("title", {}, `from ${negative ? "-" : ""}${magnitude(exponent)}: ${ulp.toPrecision(3)} ULP`),
      ),
    ),
  );
}

const errorLabel = (power, isLeast) => (isLeast ? "\u2264 " : "") + (power < 0 ? 2 ** power : brief(2 ** power));

function magnitude(exponent) {
  if (exponent > 1023) return "inf";
  return exponent >= -4 && exponent <= 13 ? String(2 ** exponent) : brief(2 ** exponent, true);
}

// At most `most` multiples of a power of two.
function ticks(low, high, most) {
  const step = 2 ** Math.max(0, Math.ceil(Math.log2((high - low + 1) / most)));
  const values = [];
  for (let value = Math.ceil(low / step) * step; value <= high; value += step) values.push(value);
  return values;
}

function histogramPlot(counts, labels) {
  const bins = counts.map((count, index) => [labels[index], count]).filter(([, count]) => count);
  const total = counts.reduce((sum, count) => sum + count, 0);
  return svg(
    "svg",
    { viewBox: `0 0 ${PLOT.width} ${16 * bins.length + 4}`, role: "img", "aria-label": "Histogram of errors" },
    bins.map(([text, count], row) => {
      const width = Math.max(1, (340 * count) / total);
      return [
        svg("text", { x: 84, y: 16 * row + 14, "text-anchor": "end" }, `${text} ULP`),
        svg("rect", { class: "positive", x: 92, y: 16 * row + 4, width, height: 12 }),
        svg("text", { x: 98 + width, y: 16 * row + 14 }, whole(count)),
      ];
    }),
  );
}
