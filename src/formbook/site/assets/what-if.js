// Keeps the simulated paths that agree with the reader's picks, and averages them. It knows no rule.
"use strict";

(async () => {
  const { count, fewest, matches, teams, columns, bytes: packed } = window.formbookPaths;
  const zipped = new Blob([Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0))]);
  const stream = zipped.stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const row = (k) => bytes.subarray(k * count, (k + 1) * count);

  const table = document.querySelector("#what-if-table table");
  const headings = [...table.tHead.rows[0].cells];
  const lines = [...table.tBodies[0].rows];
  const published = new Map(
    [...table.querySelectorAll("td")].map((cell) => [cell, cell.cloneNode(true)]),
  );
  const status = document.getElementById("paths");
  const clear = document.getElementById("clear");
  const picks = new Map();
  const whole = (n) => n.toLocaleString("en");
  const percent = (p) => (p < 0.01 ? "<1%" : p > 0.99 ? ">99%" : `${Math.round(100 * p)}%`);

  function agreeing() {
    let paths = Uint32Array.from({ length: count }, (_, path) => path);
    for (const [match, outcome] of picks) {
      const outcomes = row(match);
      paths = paths.filter((path) => outcomes[path] === outcome);
    }
    return paths;
  }

  function means(team, paths) {
    const tallies = [];
    return ([layer, values]) => {
      if (!tallies[layer]) {
        const fates = row(matches + layer * teams + team);
        tallies[layer] = new Uint32Array(256);
        for (const path of paths) tallies[layer][fates[path]] += 1;
      }
      return values.reduce((sum, value, code) => sum + value * tallies[layer][code], 0) / paths.length;
    };
  }

  // A value of null is declined, and one of undefined is the published forecast's.
  function show(cell, value) {
    const before = published.get(cell);
    const chance = cell.classList.contains("chance");
    if (before.childElementCount) return; // proved, whatever is picked
    cell.dataset.value = value === undefined ? before.dataset.value : (value ?? 0);
    const now = Number(cell.dataset.value);
    const text = value === null ? "" : chance ? percent(now) : Math.round(now);
    cell.textContent = value === undefined ? before.textContent : text;
    cell.style.setProperty("--p", now);
    const moved = value === null ? 0 : now - before.dataset.value;
    if (Math.abs(moved) >= (chance ? 0.03 : 1)) cell.dataset.moved = moved > 0 ? "▲" : "▼";
    else delete cell.dataset.moved;
  }

  function update() {
    const paths = agreeing();
    const enough = paths.length >= fewest;
    lines.forEach((line, team) => {
      const mean = means(team, paths);
      for (const heading of headings.filter((each) => each.dataset.key in columns)) {
        const value = enough && picks.size ? mean(columns[heading.dataset.key]) : null;
        show(line.cells[heading.cellIndex], picks.size ? value : undefined);
      }
    });
    for (const choice of document.querySelectorAll(".pick button")) {
      const picked = picks.get(Number(choice.parentNode.dataset.match));
      choice.setAttribute("aria-pressed", picked === Number(choice.value));
      choice.disabled = false;
    }
    const left = `${whole(paths.length)} of ${whole(count)} simulations match your picks.`;
    const noise = Math.ceil(100 / Math.sqrt(paths.length));
    status.dataset.paths = paths.length;
    status.textContent = !picks.size
      ? `${whole(count)} simulations to pick from.`
      : enough
        ? `${left} Chances may be out by about ${noise} point${noise > 1 ? "s" : ""}.`
        : `${left} That is too few to trust, so undo a pick.`;
    clear.hidden = !picks.size;
    const sorted = headings.find((heading) => heading.hasAttribute("aria-sort"));
    if (sorted && enough) sortBy(sorted, sorted.getAttribute("aria-sort"));
  }

  document.querySelector(".picks").addEventListener("click", ({ target }) => {
    if (!target.matches("button")) return;
    const [match, outcome] = [Number(target.parentNode.dataset.match), Number(target.value)];
    if (picks.get(match) === outcome) picks.delete(match);
    else picks.set(match, outcome);
    update();
  });
  clear.addEventListener("click", () => {
    picks.clear();
    update();
  });
  update();
})();
