const plotBox = { left: 56, right: 16, top: 14, bottom: 142, labels: 160 };
const seriesColours = 6;

function clock(millis) {
  const whole = Math.round(millis);
  const seconds = (whole % 60000 / 1000).toFixed(3);
  const minutes = Math.floor(whole / 60000);
  if (minutes === 0) return `${seconds}s`;
  const start = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}h${String(minutes % 60).padStart(2, "0")}`;
  return `${start}m${seconds.padStart(6, "0")}s`;
}

// timeScale maps virtual time to 0..1. A run is bursts of milliseconds between waits of minutes,
// so each gap between the given times gets the logarithm of its length.
function timeScale(times) {
  const places = [0];
  for (let i = 1; i < times.length; i++) places.push(places[i - 1] + 1 + Math.log1p(times[i] - times[i - 1]));
  const total = places.at(-1) || 1;
  return (at) => {
    const i = firstFrom(times, (time) => time >= at);
    if (i === 0 || i === times.length) return i ? 1 : 0;
    return (places[i] - (places[i] - places[i - 1]) * (times[i] - at) / (times[i] - times[i - 1])) / total;
  };
}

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

// Plot draws one object's spec as broad bands and its status as lines, which lie in them once it has converged.
class Plot {
  constructor(series, moves, onSelect) {
    this.series = series;
    this.moves = moves;
    const objects = busiestFirst(series);
    this.choice = html("select", { "aria-label": "Object to plot", change: () => this.paint() },
      objects.map((object) => html("option", { value: object }, object)));
    this.legend = html("span", { class: "legend" });
    this.chart = svg("svg", { class: "plot", role: "img", click: (event) => moves.length && onSelect(this.nearest(event)) });
    const toolbar = html("div", { class: "toolbar" }, html("h3", {}, "Spec against status"), this.choice, this.legend,
      html("span", { class: "quiet" }, "virtual time, with long waits shortened"));
    this.node = html("div", {}, toolbar, this.chart);
    onRepaint(this.node, () => this.paint());
  }

  select(move) {
    this.selected = move;
    if (!this.cursor) return;
    for (const end of ["x1", "x2"]) this.cursor.setAttribute(end, this.x(move.at));
  }

  nearest({ clientX }) {
    const x = clientX - this.chart.getBoundingClientRect().left;
    return this.moves[Math.min(this.moves.length - 1, firstFrom(this.moves, (move) => this.x(move.at) >= x))];
  }

  paint() {
    if (!this.node.clientWidth) return;
    const series = this.series.filter((s) => s.object === this.choice.value);
    const faults = this.moves.filter((move) => move.mark === "fault").map((move) => move.at);
    const points = series.flatMap((s) => s.points);
    const times = [...new Set([0, this.moves.at(-1)?.at ?? 0, ...faults, ...points.map(([at]) => at)])].sort((a, b) => a - b);
    const ticks = valueTicks(points.map(([, value]) => value));
    this.scale(times, ticks);
    this.cursor = this.upright("cursor", -1e3);
    this.chart.replaceChildren();
    fill(this.chart, {}, [
      this.valueAxis(ticks), this.timeAxis(times), faults.map((at) => this.upright("fault", this.x(at))),
      series.map((s, i) => svg("path", { class: this.classOf(s, i), d: this.steps(s.points) })), this.cursor,
    ]);
    this.explain(series);
    if (this.selected) this.select(this.selected);
  }

  scale(times, ticks) {
    const share = timeScale(times);
    this.end = this.node.clientWidth - plotBox.right;
    this.x = (at) => plotBox.left + share(at) * (this.end - plotBox.left - 40);
    this.y = (value) => plotBox.bottom - (value - ticks[0]) / (ticks.at(-1) - ticks[0]) * (plotBox.bottom - plotBox.top);
  }

  explain(series) {
    const entries = series.map((s, i) => [this.classOf(s, i), s.field.startsWith("spec") ? "▆▆" : "━━", s.field]);
    this.legend.replaceChildren(...legend(...entries).children);
    this.chart.setAttribute("aria-label", series.map((s) => `${s.field} ends at ${s.points.at(-1)[1]}`).join(", "));
  }

  classOf(series, index) {
    return `series${index % seriesColours} ${series.field.startsWith("spec") ? "spec" : "status"}`;
  }

  steps([[start, first], ...rest]) {
    return `M${this.x(start)} ${this.y(first)}${rest.map(([at, value]) => `H${this.x(at)}V${this.y(value)}`).join("")}H${this.end}`;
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

  timeAxis(times) {
    let free = 0;
    return times.flatMap((at) => {
      const x = this.x(at);
      if (x < free) return [];
      free = x + 100;
      return [this.upright("grid", x), svg("text", { x, y: plotBox.labels, "text-anchor": "middle" }, clock(at))];
    });
  }
}

