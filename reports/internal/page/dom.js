// Strings become text nodes, never markup.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

// An SVG element takes its namespace from a parsed one, so that the page holds no URL.
const svgNamespace = new DOMParser().parseFromString("<svg></svg>", "text/html").body.firstChild.namespaceURI;

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS(svgNamespace, tag), attributes, children);
}

function legend(...entries) {
  return html("span", { class: "legend" }, entries.map(([kind, sign, label]) =>
    html("span", {}, html("i", { class: kind, "aria-hidden": "true" }, sign), " " + label)));
}

// onRepaint calls paint whenever the node's size or the theme changes.
function onRepaint(node, paint) {
  new ResizeObserver(paint).observe(node);
  document.addEventListener("theme", paint);
}

// palette resolves the style sheet's colours for a canvas.
function palette(...names) {
  const probe = document.body.appendChild(html("i"));
  const colours = names.map((name) => {
    probe.style.color = `var(--${name})`;
    return [name, getComputedStyle(probe).color];
  });
  probe.remove();
  return Object.fromEntries(colours);
}

function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}

// firstFrom returns the index of the first item that passes a test which all later ones pass too.
function firstFrom(items, test) {
  let low = 0;
  for (let high = items.length; low < high;) {
    const middle = (low + high) >> 1;
    if (test(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

