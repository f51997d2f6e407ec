// matcher finds text at the start of a word, so that "fault" is not found in "default", but "replicas" is in "readyReplicas".
function matcher(sought) {
  const start = /^[\p{L}\p{N}]/u.test(sought) ? "(?<![\\p{L}\\p{N}])" : "";
  const pattern = new RegExp(start + sought.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "iu");
  return (move) => {
    const text = [move.clock, move.lane, move.mark, move.text, move.object, move.diff, move.logs, move.stack?.map((source) => source.place)].flat().join("\n");
    return pattern.test(text) || pattern.test(text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2"));
  };
}

// Timeline keeps the lanes, the list, the detail, the plot and the page's address on the same move.
class Timeline {
  constructor(moves, anchor) {
    this.moves = this.shown = moves;
    this.anchor = anchor;
    this.lanes = new Lanes(moves, { onSelect: (move) => this.visit(move), onLane: (lane) => this.filter(lane === this.lane ? undefined : lane) });
    this.list = new MoveList(moves, { onSelect: (move) => this.choose(move) });
    this.followers = [this.lanes, this.list];
    this.detail = html("div", { class: "detail", tabindex: 0, role: "region", "aria-label": "The selected move" });
    this.search = html("input", {
      type: "search", placeholder: "Filter moves", "aria-label": "Filter moves",
      input: () => this.filter(this.lane),
      keydown: (event) => event.key === "Enter" && this.list.node.focus(),
    });
    this.count = html("span", { class: "quiet count", "aria-live": "polite" });
    this.node = html("div", { keydown: (event) => this.press(event) },
      this.toolbar(), this.lanes.node, html("div", { class: "panes" }, this.list.node, this.detail), this.keys());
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
    return html("p", { class: "quiet keys" }, key("j"), " ", key("k"), " step, ", key("n"), " ", key("p"),
      " next and previous fault or stale read, ", key("/"), " filter. A lane's name shows that lane alone.");
  }

  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
    const action = {
      j: () => this.list.step(1), k: () => this.list.step(-1), n: () => this.jump(1), p: () => this.jump(-1), "/": () => this.search.focus(),
    }[event.key];
    if (!action) return;
    // A link in the detail would take the focus with it when the next move replaces it.
    if (this.detail.contains(event.target)) this.list.node.focus();
    action();
    event.preventDefault();
  }

  jump(direction) {
    const beyond = (move) => move.mark && (move.index - this.selected.index) * direction > 0;
    const move = direction > 0 ? this.shown.find(beyond) : this.shown.findLast(beyond);
    if (move) this.choose(move);
  }

  filter(lane) {
    this.lane = lane;
    const sought = this.search.value.trim();
    const matches = matcher(sought);
    this.shown = this.moves.filter((move) => (lane === undefined || move.lane === lane) && (!sought || matches(move)));
    const total = this.moves.length.toLocaleString("en");
    this.count.textContent = `${this.shown.length < this.moves.length ? `${this.shown.length.toLocaleString("en")} of ` : ""}${total} moves`;
    this.lanes.filter(this.shown, lane);
    this.list.filter(this.shown);
    if (this.shown.length && !this.shown.includes(this.selected)) this.select(this.shown[0]);
  }

  select(move) {
    this.selected = move;
    this.detail.replaceChildren(...describe(move, this.moves, this.anchorOf(move)));
    this.detail.scrollTop = 0;
    for (const follower of this.followers) follower.select(move);
  }

  anchorOf(move) {
    return `${this.anchor}-move-${move.index + 1}`;
  }

  // choose is a selection by the user. Browsers limit how often the address may change, so it waits for a pause.
  choose(move) {
    this.select(move);
    clearTimeout(this.pause);
    this.pause = setTimeout(() => history.replaceState(null, "", `#${this.anchorOf(move)}`), 150);
  }

  // visit selects a move from outside the list, whatever the filter, and hands the keyboard to the list.
  visit(move) {
    if (!this.shown.includes(move)) {
      this.search.value = "";
      this.filter();
    }
    this.choose(move);
    this.list.node.focus({ preventScroll: true });
  }

  follow(follower) {
    this.node.append(follower.node);
    this.followers.push(follower);
    follower.select(this.selected);
  }

  // link makes the time of a story's line lead to its move.
  link(row) {
    const cell = row.querySelector(".clock");
    const click = () => {
      this.visit(this.moves[row.dataset.move - 1] ?? this.told(Number(row.dataset.at), row.querySelector(".words").textContent));
      this.node.scrollIntoView({ block: "nearest" });
    };
    cell.replaceChildren(html("button", { type: "button", title: "Show in the timeline", click }, cell.textContent));
  }

  told(at, text) {
    return this.moves.find((move) => move.at === at && move.text === text) ?? this.moves.find((move) => move.at >= at) ?? this.moves.at(-1);
  }
}

