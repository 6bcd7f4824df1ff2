// Names and numbers, as site/figures.py writes them.

import { element } from "./dom.js";

export const { competition, labels } = formbookWhatIf;

/** It never reads as certain or impossible. @param {number} chance */
export function percent(chance) {
  return chance < 0.01 ? "<1%" : chance > 0.99 ? ">99%" : `${Math.round(100 * chance)}%`;
}

/** @param {number} value */
export function signed(value) {
  return value > 0 ? `+${value}` : String(value).replace("-", "−");
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} team */
export function nameOf(team) {
  return labels.teams[team].name;
}

/** @param {Pair} teams */
export function versus(teams) {
  return teams.map(nameOf).join(" v ");
}

/** A team's name, after its flag. @param {number} team */
export function who(team) {
  return element("span", { class: "who", "data-flag": labels.teams[team].flag }, nameOf(team));
}
