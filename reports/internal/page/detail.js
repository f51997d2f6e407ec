const diffClasses = { "-": "removed", "+": "added", "@": "hunk" };
const mostCached = 40;

function diffOf(lines) {
  return html("pre", { class: "diff" }, lines.map((line) => html("span", { class: diffClasses[line[0]] ?? "" }, line + "\n")));
}

function folded(summary, ...children) {
  return html("details", {}, html("summary", { class: "quiet" }, summary), ...children);
}

// logsOf folds the lines from V(2) on. Unfolded, all stand in their order.
function logsOf({ logs = [] }) {
  const samples = (lines) => lines.map((line) => html("samp", {}, line));
  const plain = logs.filter((line) => !/^V\([2-9]\) /.test(line));
  if (plain.length === logs.length) return samples(logs);
  return [html("div", { class: "logs" }, folded(`All ${logs.length} log lines, with the detailed ones`, samples(logs)), samples(plain))];
}

function stackOf({ stack }) {
  if (!stack) return [];
  const frame = (source) => html("p", { class: "listing" }, html("code", { class: "place" }, source.place), " ", html("code", {}, source.code ?? source.function));
  return [frame(stack[0]), stack.length > 1 && folded("Called from", stack.slice(1).map(frame))];
}

// describe returns all that is known of one move. If it changed nothing, its object's last change stands in.
function describe(move, moves, anchor) {
  const changes = (other) => other.diff && other.mark !== "stale" && (other.object === move.object || other.diff.includes(`@ ${move.object}`));
  const change = move.diff ? move : move.object && moves.slice(0, move.index).findLast(changes);
  return [
    html("p", { class: "quiet" }, html("a", { href: `#${anchor}` }, `Move ${move.index + 1} of ${moves.length}`), ` · ${move.clock} · ${move.lane}`),
    ...logsOf(move),
    html("p", { class: `words ${move.mark ?? ""}` }, markOf(move), move.text),
    ...stackOf(move),
    move.object && html("p", { class: "quiet" }, html("code", {}, move.object),
      change && change !== move && ` last changed in move ${change.index + 1}, at ${change.clock}:`),
    change && diffOf(change.diff),
  ].filter(Boolean);
}

// Caches shows each cached object beside the server's, after the selected move. Those that differ come first.
class Caches {
  constructor(history) {
    this.history = history;
    this.heading = html("h3");
    this.table = html("table");
    this.node = html("div", {}, this.heading, html("div", { class: "caches", tabindex: 0, role: "region", "aria-label": "Caches" }, this.table));
  }

  after(move) {
    const latest = new Map();
    for (const copy of this.history) if (copy.move <= move.index + 1) latest.set(`${copy.cache}\n${copy.object}`, copy);
    const behind = (copy) => copy.cached !== copy.stored;
    return [...latest.values()].filter((copy) => copy.cached || copy.stored).sort((a, b) => behind(b) - behind(a));
  }

  select(move) {
    const copies = this.after(move);
    this.heading.textContent = `Caches and server after move ${move.index + 1}`;
    this.table.replaceChildren();
    fill(this.table, {}, [
      html("tr", {}, ["object", "cache of", "cached", "on the server", "what the cache lacks"].map((name) => html("th", { scope: "col" }, name))),
      copies.slice(0, mostCached).map((copy) => this.row(copy)),
      copies.length > mostCached && html("tr", {}, html("td", { class: "quiet" }, `and ${copies.length - mostCached} more`)),
    ]);
  }

  row({ object, cache, cached, stored, diff }) {
    const version = (number) => number ? `version ${number}` : "absent";
    const cells = [object, cache, version(cached), version(stored), diff && diffOf(diff)];
    return html("tr", { class: cached === stored ? "" : "stale" }, cells.map((cell) => html("td", {}, cell)));
  }
}

