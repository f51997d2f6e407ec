// Timeline keeps the lanes, the list, the detail and the plot on the same move.
class Timeline {
  constructor(moves) {
    this.moves = this.shown = moves;
    const onSelect = (move) => this.visit(move);
    this.lanes = new Lanes(moves, { onSelect, onLane: (lane) => this.filter(lane === this.lane ? undefined : lane) });
    this.list = new MoveList(moves, { onSelect: (move) => this.select(move), onKey: (key) => this.press(key) });
    this.followers = [this.lanes, this.list];
    this.detail = html("div", { class: "detail", tabindex: 0, role: "region", "aria-label": "The selected move" });
    this.search = html("input", { type: "search", placeholder: "Filter moves", "aria-label": "Filter moves", input: () => this.filter(this.lane) });
    this.count = html("span", { class: "quiet count", "aria-live": "polite" });
    this.node = html("div", {}, this.toolbar(), this.lanes.node, html("div", { class: "panes" }, this.list.node, this.detail), this.keys());
    this.filter();
    this.select(moves.find((move) => move.mark) ?? moves.findLast((move) => move.diff) ?? moves[0]);
  }

  toolbar() {
    const jump = (label, direction) => {
      const button = html("button", { type: "button", click: () => this.jump(direction) }, label);
      button.disabled = !this.moves.some((move) => move.mark);
      return button;
    };
    return html("div", { class: "toolbar" }, html("h3", {}, "Timeline"),
      legend(["fault", "◆", "fault"], ["stale", "▲", "stale read"], ["write", "▮", "change"], ["other", "●", "other move"]),
      this.count, this.search, jump("Previous fault or stale read", -1), jump("Next", 1));
  }

  keys() {
    const key = (name) => html("kbd", {}, name);
    return html("p", { class: "quiet keys" }, "In the list: ", key("↑"), " ", key("↓"), " step, ", key("n"), " ", key("p"),
      " next and previous fault or stale read, ", key("/"), " filter. A lane's name shows that lane alone.");
  }

  press(key) {
    const action = { n: () => this.jump(1), p: () => this.jump(-1), "/": () => this.search.focus() }[key];
    action?.();
    return Boolean(action);
  }

  jump(direction) {
    const beyond = (move) => move.mark && (move.index - this.selected.index) * direction > 0;
    const move = direction > 0 ? this.shown.find(beyond) : this.shown.findLast(beyond);
    if (move) this.select(move);
  }

  filter(lane) {
    this.lane = lane;
    const sought = this.search.value.trim().toLowerCase();
    const matches = (move) => [move.text, move.object, move.mark, move.diff, move.logs].join("\n").toLowerCase().includes(sought);
    this.shown = this.moves.filter((move) => (lane === undefined || move.lane === lane) && (!sought || matches(move)));
    const total = this.moves.length.toLocaleString("en");
    this.count.textContent = `${this.shown.length < this.moves.length ? `${this.shown.length.toLocaleString("en")} of ` : ""}${total} moves`;
    this.lanes.filter(this.shown, lane);
    this.list.filter(this.shown);
    if (this.shown.length && !this.shown.includes(this.selected)) this.select(this.shown[0]);
  }

  select(move) {
    this.selected = move;
    this.detail.replaceChildren(...describe(move, this.moves));
    for (const follower of this.followers) follower.select(move);
  }

  // visit selects a move from outside the list, whatever the filter, and hands the keyboard to the list.
  visit(move) {
    if (!this.shown.includes(move)) {
      this.search.value = "";
      this.filter();
    }
    this.select(move);
    this.list.node.focus({ preventScroll: true });
  }

  follow(follower) {
    this.followers.push(follower);
    follower.select(this.selected);
  }

  // link makes the time of a story's line lead to its move.
  link(row) {
    const cell = row.querySelector(".clock");
    const click = () => {
      this.visit(this.told(Number(row.dataset.at), row.querySelector(".words").textContent));
      this.node.scrollIntoView({ block: "nearest" });
    };
    cell.replaceChildren(html("button", { type: "button", title: "Show in the timeline", click }, cell.textContent));
  }

  told(at, text) {
    return this.moves.find((move) => move.at === at && move.text === text) ?? this.moves.find((move) => move.at >= at) ?? this.moves.at(-1);
  }
}

