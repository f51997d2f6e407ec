function drawRun(section) {
  const run = JSON.parse(section.querySelector("script").textContent);
  const moves = (run.moves ?? []).map((move, index) => ({ ...move, index }));
  const series = (run.series ?? []).filter((s) => s.points);
  const timeline = moves.length ? new Timeline(moves) : undefined;
  if (timeline) {
    section.append(timeline.node);
    for (const row of section.parentNode.querySelectorAll(".story tr")) timeline.link(row);
  }
  if (series.length) {
    const plot = new Plot(series, moves, (move) => timeline.visit(move));
    section.append(plot.node);
    timeline?.follow(plot);
  }
}

// A run is drawn when its finding is first open to view.
function drawOpenRuns() {
  for (const section of document.querySelectorAll(".run:not([data-drawn])")) {
    if (section.closest("details:not([open])")) continue;
    section.dataset.drawn = "";
    drawRun(section);
  }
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
drawOpenRuns();
