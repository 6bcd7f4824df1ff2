// The bracket: the ties that are fixed, and the likeliest teams and winners of the others.

import { element } from "./dom.js";
import { figureOf } from "./figures.js";
import { competition, labels, percent, versus, who } from "./words.js";

const MOST_TIES = 16;

/** From the last round backwards, so that each tie stands beside the two that feed it. The
 * rounds that are over are left out, until all are. */
function layOut() {
  /** @type {{round: Round, stage: number, order: number[], forks: boolean}[]} */
  const columns = [];
  /** @type {number[]} */
  let wanted = [];
  for (const [stage, round] of [...competition.stages.entries()].reverse()) {
    if (round.kind !== "round" || !round.onRoad || round.ifLevel) continue;
    if (round.ties.length > MOST_TIES) break;
    const feeding = wanted.map((slot) => round.ties.findIndex((tie) => tie.winner === slot));
    const order = [...new Set([...feeding.filter((k) => k >= 0), ...round.ties.keys()])];
    const forks = wanted.length === order.length && !feeding.includes(-1);
    columns.unshift({ round, stage, order, forks });
    const pots = order.flatMap((k) => round.ties[k].pots.map((pot) => round.pots[pot]));
    wanted = pots.map((pot) => (pot.length === 1 ? pot[0] : -1));
  }
  /** @param {{round: Round}} column */
  const isLive = ({ round }) =>
    round.real.filter(({ winner }) => winner !== null).length < round.ties.length;
  return columns.slice(Math.max(columns.findIndex(isLive), 0));
}

const COLUMNS = layOut();
export const HAS_BRACKET = COLUMNS.length > 0;

/** A team in a place that is not yet one side of a fixed tie.
 * @typedef {{team: number, sure: boolean}} Entrant */

/** @param {Answer} answer @param {number[]} marked the teams of the last pick */
export function bracketOf(answer, marked) {
  /** Who goes on from each tie that is shown, by its winner's slot. @type {Map<number, Entrant>} */
  const onward = new Map();
  const columns = COLUMNS.map(({ round, stage, order, forks }) => {
    const fixed = answer.ties.filter((tie) => tie.stage === stage);
    const entrants = entrantsOf(answer, round, fixed, onward);
    const sides = round.ties.flatMap((tie) => tie.sides);
    const winners = round.ties.map((tie) => tie.winner);
    /** @param {number} a @param {number} b */
    const likelier = (a, b) => chanceOf(answer, winners, b) - chanceOf(answer, winners, a);
    const ties = order.map((k) => {
      const tie = fixed.find((each) => each.positions[0] === k);
      const own = round.ties[k].sides.map((slot) => entrants.get(slot));
      const teams = tie ? [...tie.teams] : own.flatMap((entrant) => entrant?.team ?? []);
      const team = tie?.winner ?? teams.sort(likelier)[0];
      if (teams.length) onward.set(winners[k], { team, sure: team === tie?.winner });
      if (tie) return fixedTie(tie, round, marked);
      const rows = own.map((entrant) => openSide(answer, entrant, `p_reach_${round.key}`, sides));
      return element("div", {}, ...rows);
    });
    return bracketColumn(round.title, ties, forks);
  });
  const [champion] = competition.events.find(({ key }) => key === "champion")?.slots ?? [];
  if (onward.has(champion)) {
    const side = openSide(answer, onward.get(champion), "p_champion", [champion]);
    columns.push(bracketColumn("Champion", [element("div", { class: "champion" }, side)], false));
  }
  return element("div", { class: "rounds" }, ...columns);
}

/** By the slot of each open side: whoever goes on to it, or else the likeliest team, and none
 * twice. A draw among many makes no pairing likely.
 * @param {Answer} answer @param {Round} round @param {FixedTie[]} fixed
 * @param {Map<number, Entrant>} onward */
function entrantsOf({ holding, holders }, round, fixed, onward) {
  const teams = competition.teams.length;
  const used = new Set(fixed.flatMap((tie) => tie.teams));
  /** @type {Map<number, Entrant>} */
  const found = new Map();
  /** @param {number} slot @param {Entrant | undefined} entrant */
  const seat = (slot, entrant) => {
    if (!entrant || found.has(slot) || used.has(entrant.team)) return;
    found.set(slot, entrant);
    used.add(entrant.team);
  };
  const sides = round.ties
    .filter((_, k) => !fixed.some((tie) => tie.positions[0] === k))
    .flatMap((tie) => tie.sides.map((slot, side) => ({ slot, pot: round.pots[tie.pots[side]] })))
    .filter(({ pot }) => round.reseed || pot.length <= 2);
  for (const { slot, pot } of sides) if (pot.length === 1) seat(slot, onward.get(pot[0]));
  const cells = sides.flatMap(({ slot }) => competition.teams.map((_, k) => slot * teams + k));
  for (const cell of cells.filter((k) => holding[k]).sort((a, b) => holding[b] - holding[a])) {
    const slot = Math.floor(cell / teams);
    seat(slot, { team: cell % teams, sure: holders.has(slot) });
  }
  return found;
}

/** @param {Answer} answer @param {number[]} slots @param {number} team */
function chanceOf({ holding }, slots, team) {
  return slots.reduce((sum, slot) => sum + holding[slot * competition.teams.length + team], 0);
}

/** @param {string} title @param {Node[]} ties @param {boolean} forks */
function bracketColumn(title, ties, forks) {
  const list = element("ol", {}, ...ties.map((tie) => element("li", {}, tie)));
  return element(
    "div",
    { class: forks ? "forks" : null },
    element("h3", { class: "label" }, title),
    list,
  );
}

/** With its chance of reaching the round, as the table of chances has it.
 * @param {Answer} answer @param {Entrant | undefined} entrant @param {string} key
 * @param {number[]} slots */
function openSide(answer, entrant, key, slots) {
  if (!entrant) return element("span", { class: "entrant small" }, "To be drawn");
  const { team, sure } = entrant;
  if (sure) return element("span", { class: "entrant sure" }, who(team));
  const figure = key in labels.teams[team].published ? figureOf(answer, team, key) : null;
  const chance = figure?.value ?? chanceOf(answer, slots, team);
  const text = figure?.certain && chance ? "✓" : percent(chance);
  const odds = element("span", { class: "chance", style: `--p:${chance.toFixed(2)}` }, text);
  return element("span", { class: "entrant" }, who(team), " ", odds);
}

/** Its sides are buttons, until it has really been won.
 * @param {FixedTie} tie @param {Round} round @param {number[]} marked */
function fixedTie({ id, teams, goals, won, winner, real }, round, marked) {
  const isOver = real !== null && real.winner !== null;
  const scores = goals.filter((score) => score !== null);
  const sides = teams.map((team, side) => {
    const total = round.isSeries
      ? won.filter((first) => first === !side).length
      : scores.reduce((sum, score) => sum + score[side], 0);
    const parts = [who(team), " ", element("b", {}, scores.length ? String(total) : "")];
    const style = `entrant sure${winner === null ? "" : winner === team ? " won" : " lost"}`;
    if (isOver) return element("span", { class: style }, ...parts);
    const button = { type: "button", class: style, value: 1 - 2 * side };
    return element("button", { ...button, "aria-pressed": winner === team }, ...parts);
  });
  const isMarked = teams.some((team) => marked.includes(team));
  const label = { role: "group", "aria-label": `${versus(teams)}, ${round.title}` };
  return element("div", { ...label, "data-id": id, class: isMarked ? "marked" : null }, ...sides);
}
