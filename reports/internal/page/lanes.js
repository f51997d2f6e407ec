const axisHeight = 22;
const laneMargin = 12;

// kindOf says how a move is drawn.
function kindOf(move) {
  return move.mark ?? (move.diff ? "write" : "other");
}

// laneOrder follows a change from the user to the operator's workers.
function laneOrder(moves) {
  const ranks = [/^user$/i, /^api server$/i, /informer|watch/i, /worker/i, /^/];
  const rank = (lane) => ranks.findIndex((pattern) => pattern.test(lane));
  return [...new Set(moves.map((move) => move.lane))].sort((a, b) => rank(a) - rank(b) || a.localeCompare(b, "en", { numeric: true }));
}

// Lanes shows the whole run from left to right, a lane for each actor and an even step for each move.
class Lanes {
  constructor(moves, { onSelect, onLane }) {
    this.moves = moves;
    this.rows = new Map(laneOrder(moves).map((lane, row) => [lane, row]));
    this.shown = moves;
    this.canvas = html("canvas", {
      role: "img",
      "aria-label": "The moves by lane. The list below has the same moves.",
      click: (event) => onSelect(this.nearest(event)),
      mousemove: (event) => { this.canvas.title = this.nearest(event).text; },
    });
    this.canvas.style.height = `calc(${this.rows.size} * var(--lane-height) + ${axisHeight}px)`;
    this.buttons = [...this.rows.keys()].map((lane) =>
      html("button", { type: "button", title: `Show only ${lane}`, "aria-pressed": "false", click: () => onLane(lane) }, lane));
    this.node = html("div", { class: "lanes" }, html("div", { class: "lane-names" }, this.buttons), this.canvas);
    onRepaint(this.canvas, () => this.paintAll());
  }

  filter(shown, lane) {
    this.shown = shown;
    for (const button of this.buttons) button.setAttribute("aria-pressed", button.textContent === lane);
    this.paintAll();
  }

  select(move) {
    this.selected = move;
    this.paintSelection();
  }

  x(move) {
    return laneMargin + (move.index + 0.5) * (this.width - 2 * laneMargin) / this.moves.length;
  }

  y(move) {
    return this.level(this.rows.get(move.lane));
  }

  // In a narrow window a lane is higher, and has its name above its line.
  level(row) {
    return (row + 1) * this.laneHeight - 11;
  }

  // nearest lets a marked move win over the plain ones that it covers.
  nearest({ offsetX, offsetY }) {
    const distance = (move) => Math.hypot(this.x(move) - offsetX, this.y(move) - offsetY) - (move.mark ? 3 : 0);
    return (this.shown.length ? this.shown : this.moves).reduce((best, move) => distance(move) < distance(best) ? move : best);
  }

  // paintAll draws every move once, so that a new selection costs only a copy.
  paintAll() {
    this.width = this.canvas.clientWidth;
    if (!this.width) return;
    this.laneHeight = (this.canvas.clientHeight - axisHeight) / this.rows.size;
    this.colours = palette("line", "dot", "accent", "fault", "stale", "quiet", "ink");
    this.backdrop = html("canvas");
    const pen = this.pen(this.backdrop);
    this.paintAxes(pen);
    for (const kind of ["other", "write", "stale", "fault"]) {
      for (const move of this.shown) if (kindOf(move) === kind) this.paintMove(pen, move);
    }
    this.paintSelection();
  }

  pen(canvas) {
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.canvas.clientHeight * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    return pen;
  }

  paintAxes(pen) {
    pen.fillStyle = this.colours.line;
    for (let row = 0; row < this.rows.size; row++) pen.fillRect(0, this.level(row) - 0.5, this.width, 1);
    pen.font = `11px ${getComputedStyle(this.canvas).getPropertyValue("--mono")}`;
    pen.fillStyle = this.colours.quiet;
    let free = 0;
    let last;
    for (const move of this.moves) {
      const x = this.x(move);
      if (x < free || x > this.width - 90 || move.clock === last) continue;
      pen.fillRect(x - 0.5, this.rows.size * this.laneHeight + 3, 1, 13);
      pen.fillText(move.clock, x + 4, this.rows.size * this.laneHeight + 14);
      [free, last] = [x + 120, move.clock];
    }
  }

  // Shapes differ as well as colours.
  paintMove(pen, move) {
    const [x, y, kind] = [this.x(move), this.y(move), kindOf(move)];
    const radius = clamp(this.width / this.moves.length / 2, 1.5, 3.5);
    pen.fillStyle = this.colours[{ other: "dot", write: "accent" }[kind] ?? kind];
    pen.beginPath();
    if (kind === "other") pen.arc(x, y, radius, 0, 2 * Math.PI);
    if (kind === "write") pen.rect(x - radius, y - 5, 2 * radius, 10);
    if (kind === "stale") for (const [dx, dy] of [[0, -7], [7, 6], [-7, 6]]) pen.lineTo(x + dx, y + dy);
    if (kind === "fault") for (const [dx, dy] of [[0, -8], [7, 0], [0, 8], [-7, 0]]) pen.lineTo(x + dx, y + dy);
    pen.fill();
  }

  paintSelection() {
    if (!this.width) return;
    const pen = this.pen(this.canvas);
    const [x, y] = this.selected ? [this.x(this.selected), this.y(this.selected)] : [-100, 0];
    pen.globalAlpha = 0.14;
    pen.fillStyle = this.colours.accent;
    pen.fillRect(x - 5, 0, 10, this.rows.size * this.laneHeight);
    pen.globalAlpha = 1;
    pen.drawImage(this.backdrop, 0, 0, this.width, this.canvas.clientHeight);
    pen.strokeStyle = this.colours.ink;
    pen.lineWidth = 1.5;
    pen.beginPath();
    pen.arc(x, y, 10, 0, 2 * Math.PI);
    pen.stroke();
  }
}

