const plotBox = { left: 56, right: 16, top: 14, bottom: 142, labels: 160 };
const seriesColours = 6;

// valueTicks returns round values that span all the given ones, and 0.
function valueTicks(values) {
  const low = values.reduce((a, b) => Math.min(a, b), 0);
  const high = values.reduce((a, b) => Math.max(a, b), 1);
  const power = 10 ** Math.floor(Math.log10(Math.max(1, (high - low) / 5)));
  const step = power * [1, 2, 5, 10].find((factor) => (high - low) / (factor * power) <= 5);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

// busiestFirst returns the objects, by how often their numbers change.
function busiestFirst(series) {
  const changes = new Map();
  for (const s of series) changes.set(s.object, (changes.get(s.object) ?? 0) + s.points.length - 1);
  return [...changes.keys()].sort((a, b) => changes.get(b) - changes.get(a));
}

function isSpec(series) {
  return series.field.startsWith("spec");
}

// isSetting picks the numbers that are no count of anything. On one axis with the counts, they would flatten those.
function isSetting(series, all) {
  const named = (s) => /(seconds|millis|timeout|limit|port|generation)$/i.test(s.field);
  const values = (s) => s.points.filter((point) => !point.gone).map((point) => point.value);
  const others = all.filter((s) => s !== series && s.object === series.object && !named(s));
  if (named(series)) return others.length > 0;
  const constant = isSpec(series) && new Set(values(series)).size === 1;
  return constant && others.some(isSpec) && values(series)[0] > 10 * Math.max(1, ...others.flatMap(values));
}

// writerOf returns the move that wrote a point. An older report gives only the time.
function writerOf(point, object, moves) {
  return moves[point.move - 1] ?? moves.find((move) => move.at === point.at && move.diff && move.object === object) ??
    moves.find((move) => move.at >= point.at) ?? moves.at(-1);
}

// Plot draws one object's spec as broad bands and its status as lines, which lie in them once it has converged.
// Like the lanes, it gives each move an even step.
class Plot {
  constructor(series, moves, onSelect) {
    this.moves = moves;
    this.series = series.map((s) => ({
      ...s, hidden: isSetting(s, series), points: s.points.map((point) => ({ ...point, field: s.field, move: writerOf(point, s.object, moves) })),
    }));
    this.choice = html("select", { "aria-label": "Object to plot", change: () => this.choose() },
      busiestFirst(series).map((object) => html("option", { value: object }, object)));
    this.legend = html("span", { class: "legend" });
    this.hint = svg("title");
    this.chart = svg("svg", {
      class: "plot", role: "img",
      click: (event) => this.points.length && onSelect(this.nearest(event).move),
      mousemove: (event) => this.points.length && this.explain(this.nearest(event)),
    });
    this.node = html("div", {}, html("div", { class: "toolbar" }, html("h3", {}, "Spec against status"), this.choice, this.legend), this.chart);
    this.choose();
    onRepaint(this.node, () => this.paint());
  }

  choose() {
    this.chosen = this.series.filter((s) => s.object === this.choice.value);
    this.legend.replaceChildren(...this.chosen.map((s) => this.toggle(s)));
    this.paint();
  }

  toggle(series) {
    const click = ({ currentTarget }) => {
      series.hidden = !series.hidden;
      currentTarget.setAttribute("aria-pressed", !series.hidden);
      this.paint();
    };
    return html("button", { type: "button", title: "Show or hide", "aria-pressed": !series.hidden, click },
      html("i", { class: this.classOf(series), "aria-hidden": "true" }, isSpec(series) ? "▆▆" : "━━"), " " + series.field);
  }

  select(move) {
    this.selected = move;
    if (!this.cursor) return;
    for (const end of ["x1", "x2"]) this.cursor.setAttribute(end, this.x(move));
  }

  x(move) {
    return plotBox.left + move.index / this.moves.length * (this.end - plotBox.left - 20);
  }

  nearest({ clientX, clientY }) {
    const { left, top } = this.chart.getBoundingClientRect();
    const distance = (point) => Math.hypot(left + this.x(point.move) - clientX, top + this.y(point.value) - clientY);
    return this.points.reduce((best, point) => distance(point) < distance(best) ? point : best);
  }

  explain({ field, value, gone, move }) {
    this.hint.textContent = `${gone ? "The object is deleted" : `${field} becomes ${value}`} in move ${move.index + 1}`;
  }

  paint() {
    if (!this.node.clientWidth) return;
    const series = this.chosen.filter((s) => !s.hidden);
    this.points = series.flatMap((s) => this.placed(s));
    const ticks = valueTicks(this.points.map((point) => point.value));
    this.end = this.node.clientWidth - plotBox.right;
    this.y = (value) => plotBox.bottom - (value - ticks[0]) / (ticks.at(-1) - ticks[0]) * (plotBox.bottom - plotBox.top);
    this.cursor = this.upright("cursor", -1e3);
    this.chart.replaceChildren();
    fill(this.chart, { "aria-label": series.map((s) => this.ending(s)).join(", ") }, [
      this.hint, this.valueAxis(ticks), this.timeAxis(),
      this.moves.filter((move) => move.mark === "fault").map((move) => this.upright("fault", this.x(move))),
      series.map((s) => svg("path", { class: `line ${this.classOf(s)}`, d: this.steps(s) })), this.cursor,
      series.map((s) => svg("path", { class: `points ${this.classOf(s)}`, d: this.dots(s) })),
    ]);
    if (this.selected) this.select(this.selected);
  }

  // placed puts the point of a deletion at the end of its line.
  placed({ points }) {
    return points.map((point, i) => point.gone ? { ...point, value: points[i - 1]?.value ?? 0 } : point);
  }

  ending({ field, points }) {
    return points.at(-1).gone ? `${field} ends with its object` : `${field} ends at ${points.at(-1).value}`;
  }

  classOf(series) {
    const order = [...this.chosen].sort((a, b) => isSetting(a, this.chosen) - isSetting(b, this.chosen));
    return `series${order.indexOf(series) % seriesColours} ${isSpec(series) ? "spec" : "status"}`;
  }

  steps({ points }) {
    const step = ({ move, value, gone }, i) => {
      if (i === 0 || points[i - 1].gone) return `M${this.x(move)} ${this.y(value)}`;
      return gone ? `H${this.x(move)}` : `H${this.x(move)}V${this.y(value)}`;
    };
    return points.map(step).join("") + (points.at(-1).gone ? "" : `H${this.end}`);
  }

  // dots are lines of no length with round ends, so that a series is one element however long it is.
  dots(series) {
    return this.placed(series).map(({ move, value }) => `M${this.x(move)} ${this.y(value)}h0`).join("");
  }

  upright(kind, x) {
    return svg("line", { class: kind, x1: x, x2: x, y1: plotBox.top - 6, y2: plotBox.bottom + 6 });
  }

  valueAxis(ticks) {
    const short = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
    return ticks.flatMap((value) => [
      svg("line", { class: "grid", x1: plotBox.left, x2: this.end, y1: this.y(value), y2: this.y(value) }),
      svg("text", { x: plotBox.left - 10, y: this.y(value) + 4, "text-anchor": "end" }, short.format(value)),
    ]);
  }

  timeAxis() {
    let free = 0;
    let last;
    return this.moves.flatMap((move) => {
      const x = this.x(move);
      if (x < free || x > this.end - 30 || move.clock === last) return [];
      [free, last] = [x + 120, move.clock];
      return [this.upright("grid", x), svg("text", { x, y: plotBox.labels, "text-anchor": "middle" }, move.clock)];
    });
  }
}

