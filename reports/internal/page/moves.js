const rowHeight = 24;
let lists = 0;

function markOf(move) {
  return move.mark ? [html("span", { class: "mark" }, move.mark), " "] : [];
}

function widest(texts) {
  const pen = html("canvas").getContext("2d");
  pen.font = `13px ${getComputedStyle(document.body).fontFamily}`;
  return Math.ceil(Math.max(...[...texts].map((text) => pen.measureText(text).width))) + 1;
}

// MoveList holds only the rows in view, so its cost does not grow with the run.
class MoveList {
  constructor(moves, { onSelect }) {
    this.id = `moves${++lists}`;
    this.shown = moves;
    this.onSelect = onSelect;
    this.rows = html("div");
    this.node = html("div", {
      class: "moves", role: "listbox", tabindex: 0, "aria-label": "Moves",
      scroll: () => this.paint(),
      keydown: (event) => this.press(event),
    }, this.rows);
    this.node.style.setProperty("--clock", `${moves.at(-1).clock.length * 7.5}px`);
    this.node.style.setProperty("--lane", `${widest(new Set(moves.map((move) => move.lane)))}px`);
    onRepaint(this.node, () => this.reveal());
  }

  filter(shown) {
    this.shown = shown;
    this.reveal();
  }

  select(move) {
    this.selected = move;
    this.reveal();
  }

  position() {
    return this.selected ? firstFrom(this.shown, (move) => move.index >= this.selected.index) : 0;
  }

  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const page = Math.floor(this.node.clientHeight / rowHeight) - 1;
    const steps = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity }[event.key];
    if (!steps) return;
    this.step(steps);
    event.preventDefault();
  }

  step(steps) {
    if (this.shown.length) this.onSelect(this.shown[clamp(this.position() + steps, 0, this.shown.length - 1)]);
  }

  // reveal scrolls as little as it can for a near move, and centres a far one.
  reveal() {
    this.rows.style.height = `${this.shown.length * rowHeight}px`;
    const top = this.position() * rowHeight;
    const { scrollTop, clientHeight } = this.node;
    const near = clamp(scrollTop, top + rowHeight - clientHeight, top);
    const centred = top - Math.floor(clientHeight / rowHeight / 2) * rowHeight;
    this.node.scrollTop = Math.abs(near - scrollTop) <= rowHeight ? near : centred;
    this.paint();
  }

  paint() {
    const first = Math.max(0, Math.floor(this.node.scrollTop / rowHeight) - 4);
    const inView = this.shown.slice(first, first + Math.ceil(this.node.clientHeight / rowHeight) + 8);
    this.rows.replaceChildren(...inView.map((move, i) => this.row(move, first + i)));
    this.node.setAttribute("aria-activedescendant", inView.includes(this.selected) ? `${this.id}-${this.selected.index}` : "");
  }

  row(move, position) {
    const row = html("div", {
      id: `${this.id}-${move.index}`, class: `move ${kindOf(move)}`, role: "option",
      "aria-selected": move === this.selected, "aria-posinset": position + 1, "aria-setsize": this.shown.length,
      click: () => this.onSelect(move),
    },
    html("span", { class: "clock" }, move.clock),
    html("span", { class: "actor", title: move.lane }, html("bdi", {}, move.lane)),
    html("span", { class: "words" }, markOf(move), move.text),
    html("code", { class: "place" }, move.stack?.[0].short));
    row.style.top = `${position * rowHeight}px`;
    return row;
  }
}

