// Strings become text nodes, so nothing from a results file is ever read as markup.
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function show(id, ...children) {
  const node = document.getElementById(id);
  node.replaceChildren();
  filled(node, {}, children);
}

// The first `step` items, and a button for the next ones: a page of thousands of cards would crawl.
function paged(items, step, render) {
  const list = html("div");
  const more = html("button", { type: "button" });
  const extend = () => {
    const shown = list.children.length;
    filled(list, {}, items.slice(shown, shown + step).map(render));
    more.hidden = list.children.length === items.length;
    more.textContent = `Show more (${whole(items.length - list.children.length)} left)`;
  };
  more.addEventListener("click", extend);
  extend();
  return [list, more];
}

const tag = (style, text = style) => html("span", { class: `tag ${style}` }, text);
const whole = (number) => number.toLocaleString("en-US");
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

function brief(number, isScientific = number >= 1e4) {
  if (isScientific) return number.toExponential(0).replace("+", "");
  return String(number >= 10 ? Math.round(number) : Number(number.toFixed(1)));
}
