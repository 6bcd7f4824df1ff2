// The tables of the answer: every team's chances, and the standings.

import { element } from "./dom.js";
import { competition, labels, percent, signed, who } from "./words.js";

/** The least changes that are worth an arrow, in a chance and in points. */
const [LEAST_CHANCE, LEAST_POINTS] = [0.015, 0.5];
const PROVED_SHADE = 0.15;

/** The published figure, until a pick counts.
 * @param {Answer | null} answer @param {number} team @param {string} key @returns {Estimate | null} */
export function figureOf(answer, team, key) {
  const { published, proved } = labels.teams[team];
  const value = published[key];
  if (value === null) return null;
  const certain = proved.includes(key);
  if (certain || !answer?.counted) return { value, certain, moved: 0, change: 0 };
  const estimate = answer.estimates[key][team];
  const least = key.startsWith("p_") ? LEAST_CHANCE : LEAST_POINTS;
  return Math.abs(estimate.change) < least ? { ...estimate, moved: 0 } : estimate;
}

/** @param {Answer | null} answer @param {number[]} marked the teams of the last pick */
export function chancesTable(answer, marked) {
  const keys = labels.chances.map(({ key }) => key).reverse();
  const shown = labels.teams.map((_, team) =>
    keys.map((key) => Math.round(100 * (figureOf(answer, team, key)?.value ?? 0))),
  );
  /** @param {number} a @param {number} b */
  const better = (a, b) => shown[b].map((value, k) => value - shown[a][k]).find(Boolean) ?? 0;
  const order = answer?.counted ? [...labels.order].sort(better) : labels.order;
  const rows = order.map((team) =>
    teamRow(
      team,
      marked,
      labels.chances.map((column) => figureCell(answer, team, column)),
    ),
  );
  return tableOf("Each team’s chances", labels.chances.map(headingOf), rows, "Team");
}

/** A table that another carries on from is left out, and so is a ranking of no results.
 * @param {Answer} answer @param {number[]} marked */
export function standingsTables(answer, marked) {
  const carriedOn = competition.stages.flatMap((table, stage) =>
    table.kind === "table" && table.continues && !table.isRanking && answer.tables[stage]
      ? table.carried[0].stage
      : [],
  );
  return competition.stages.flatMap((table, stage) => {
    const standings = answer.tables[stage];
    if (table.kind !== "table" || !standings || carriedOn.includes(stage)) return [];
    if (table.isRanking && !standings.some(({ played }) => played)) return [];
    const columns = labels.besideTables.filter(({ key }) => !(stage && key.endsWith("_group")));
    const counts = [
      ["P", "Played"],
      [labels.difference, "Difference"],
      labels.points,
    ];
    const headings = () => [
      ...counts.map(([short, title]) =>
        element("th", { scope: "col", class: "count" }, element("abbr", { title }, short)),
      ),
      ...columns.map(headingOf),
    ];
    return table.groups.map(({ start, stop }, group) => {
      const rows = standings.slice(start, stop).map(({ team, played, difference, points }, k) => {
        const cells = [
          element("td", { class: "count" }, String(played)),
          element(
            "td",
            { class: "count" },
            difference === null ? symbol("?", "open") : signed(difference),
          ),
          element("td", { class: "count points" }, String(points).replace("-", "−")),
          ...columns.map((column) => figureCell(answer, team, column)),
        ];
        const row = teamRow(team, marked, cells, k + 1 + (table.continues ? start : 0));
        row.classList.toggle("cut", k + 1 === table.best.length);
        return row;
      });
      const made = tableOf(labels.groups[stage][group], headings(), rows);
      made.classList.toggle("long", rows.length > 8 || columns.length > 3);
      return made;
    });
  });
}

/** @param {string} title @param {Node[]} headings @param {Node[]} rows */
function tableOf(title, headings, rows, corner = title) {
  const first = element("th", { scope: "col", class: "name" }, corner);
  const head = element("thead", {}, element("tr", {}, first, ...headings));
  return element("table", { "aria-label": title }, head, element("tbody", {}, ...rows));
}

/** @param {Column} column */
function headingOf({ key, title, short, classes }) {
  const words = [
    ["wide", title],
    ["narrow", short || title],
  ];
  const spans = words.map(([width, text]) => element("span", { class: width }, text));
  return element("th", { scope: "col", class: classes, "data-key": key }, ...spans);
}

/** @param {number} team @param {number[]} marked @param {Node[]} cells @param {number} [place] */
function teamRow(team, marked, cells, place) {
  const number = place ? element("span", { class: "place" }, `${place} `) : null;
  const heading = element(
    "th",
    { scope: "row", class: "name" },
    element("div", {}, number, who(team)),
  );
  return element("tr", { class: marked.includes(team) ? "marked" : null }, heading, ...cells);
}

/** @param {Answer | null} answer @param {number} team @param {Column} column */
function figureCell(answer, team, { key, classes }) {
  const figure = figureOf(answer, team, key);
  if (!figure) return element("td", { class: classes });
  const { value, certain, moved, change } = figure;
  const isChance = key.startsWith("p_");
  const text = isChance ? percent(value) : String(Math.round(value));
  const size = String(Math.round(Math.abs(change) * (isChance ? 100 : 1)));
  const way = moved > 0 ? "up" : "down";
  return element(
    "td",
    {
      class: classes,
      style: isChance ? `--p:${(certain ? PROVED_SHADE * value : value).toFixed(2)}` : null,
      "data-value": value,
    },
    isChance && certain ? symbol(value ? "✓" : "–", value ? "yes" : "no") : text,
    moved !== 0 &&
      element(
        "span",
        { class: `moved ${way}`, role: "img", "aria-label": `${way} ${size}` },
        element("span", {}, size),
      ),
  );
}

/** @param {string} text @param {string} meaning */
function symbol(text, meaning) {
  return element("span", { role: "img", "aria-label": meaning }, text);
}
