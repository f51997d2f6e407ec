const timelines = new Map();

function drawRun(section) {
  const run = JSON.parse(section.querySelector("script").textContent);
  const moves = run.moves.map((move, index) => ({ ...move, index }));
  const series = (run.series ?? []).filter((s) => s.points);
  const finding = section.closest(".finding");
  const timeline = new Timeline(moves, finding.id);
  timelines.set(finding.id, timeline);
  section.append(timeline.node);
  for (const row of finding.querySelectorAll(".story:not(.passed) tr")) timeline.link(row);
  if (series.length) timeline.follow(new Plot(series, moves, (move) => timeline.visit(move)));
  if (run.caches) timeline.follow(new Caches(run.caches));
}

// A run is drawn when its finding is first open to view.
function drawOpenRuns() {
  for (const section of document.querySelectorAll(".run:not([data-drawn])")) {
    if (section.closest("details:not([open])")) continue;
    section.dataset.drawn = "";
    drawRun(section);
  }
}

// openAddress unfolds and shows the scenario, the finding or the move that the address names.
function openAddress() {
  const [id, number] = location.hash.slice(1).split("-move-");
  const target = id && document.getElementById(id);
  if (!target) return;
  for (let fold = target.closest("details"); fold; fold = fold.parentNode.closest("details")) fold.open = true;
  drawOpenRuns();
  const timeline = timelines.get(id);
  const move = timeline?.moves[number - 1];
  if (move) timeline.visit(move);
  (move ? timeline.node : target).scrollIntoView();
}

// offerRerun names the replay file where it is now, since a report's folder is often moved. From a server it has to be downloaded.
function offerRerun(link) {
  const path = decodeURIComponent(link.protocol === "file:" ? link.pathname.replace(/^\/(?=\w:)/, "") : link.pathname.split("/").at(-1));
  const quoted = `'${path.replaceAll("'", "'\\''")}'`;
  link.parentNode.after(html("pre", { class: "command rerun" }, link.dataset.rerun.replace("{}", () => quoted)));
}

// offerCopy also selects the text, for a page that is not allowed the clipboard.
function offerCopy(command) {
  const click = async ({ currentTarget }) => {
    getSelection().selectAllChildren(command);
    const copied = await navigator.clipboard?.writeText(command.textContent).then(() => true, () => false);
    currentTarget.textContent = copied ? "Copied" : "Selected";
  };
  const box = html("div", { class: "copy" });
  command.replaceWith(box);
  box.append(command, html("button", { type: "button", click }, "Copy"));
}

function offerThemes(button) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  const other = () => (dataset.theme ?? (system.matches ? "dark" : "light")) === "dark" ? "light" : "dark";
  const changed = () => {
    button.textContent = other() === "dark" ? "Dark theme" : "Light theme";
    document.dispatchEvent(new Event("theme"));
  };
  button.addEventListener("click", () => {
    dataset.theme = other();
    changed();
  });
  system.addEventListener("change", changed);
  button.hidden = false;
  changed();
}

offerThemes(document.getElementById("theme"));
document.addEventListener("toggle", drawOpenRuns, true);
document.querySelectorAll(".replay:not([data-rerun=''])").forEach(offerRerun);
document.querySelectorAll(".command").forEach(offerCopy);
drawOpenRuns();
addEventListener("hashchange", openAddress);
openAddress();
