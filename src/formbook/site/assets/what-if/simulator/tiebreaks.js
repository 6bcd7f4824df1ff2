// Each row's figure under a tiebreak step, as stages/standings.py and stages/fair_play.py have it.

import { PURPOSE } from "./luck.js";
import { countAt, shootoutChance } from "./scores.js";

/** @import { Standings } from "./table.js" */

/** More is better, and null says nothing. A real table has no stand-ins for what is not known.
 * @param {Standings} standings @param {Step} step @returns {Float64Array | null} */
export function figuresOf(standings, step) {
  const { path, table, teams, figures } = standings;
  switch (step.kind) {
    case "points":
      return standings.byRow(standings.points);
    case "sum":
      return standings.byRow(standings.count(step.figure));
    case "inGroup":
      return standings.byRow(standings.count(step.figure, standings.group));
    case "mutual":
      return mutualFigures(standings, step.figure, step.pairsOnly);
    case "opponents":
      return opponentsFigures(standings, step.figure);
    case "earlierPlace": {
      const earlier = standings.earlier.at(-1);
      const rank = earlier?.byTeam((row) => earlier.ranking.rank[row]);
      return rank ? standings.byRow(rank.map((place) => -place)) : null;
    }
    case "unrounded": {
      const { dropped, brought } = standings;
      return figures.map((_, k) => table.halving[k] && 2 * dropped[teams[k]] - brought[teams[k]]);
    }
    case "lists":
      return listFigures(standings, step.lists);
    case "cards":
      return listFigures(standings, [cardsOf(standings, step.figure)]);
    case "shootout":
      return listFigures(standings, [shootoutsOf(standings, step)]);
    case "pairing": // a simulation drops the paths that the real pairings rule out
      return path.isReal && step.ahead ? Float64Array.from(step.ahead) : null;
    default:
      path.luck.turnTo(PURPOSE.lots, standings.number, path.ballots++);
      return figures.map(() => path.luck.uniform());
  }
}

/** @param {Standings} standings @param {string} figure @param {boolean} pairsOnly */
function mutualFigures(standings, figure, pairsOnly) {
  const { ranking, table, teams } = standings;
  const { miniTable, first } = ranking;
  const among = standings.byTeam((row) => first[row] + miniTable[row]);
  const figures = standings.byRow(standings.count(figure, among));
  if (pairsOnly) ranking.keepPairs(figures, miniTable);
  if (!(table.meetingsDue && standings.path.isReal) || standings.isOver()) return figures;
  const [met, sizes] = [standings.count("played", among), ranking.levelSets(miniTable)];
  /** @param {number} row */
  const waiting = (row) => met[teams[row]] < table.meetingsDue * (sizes[row] - 1);
  return ranking.passOver(figures, waiting, miniTable);
}

/** @param {Standings} standings @param {string} figure */
function opponentsFigures(standings, figure) {
  const { sides, goals } = standings.path;
  const own = figure === "points" ? standings.points : standings.count(figure);
  const totals = new Int32Array(own.length);
  const [start, stop] = standings.table.matches;
  for (let k = 2 * start; k < 2 * stop; k++) {
    if (goals[k] >= 0) totals[sides[k]] += own[sides[k ^ 1]];
  }
  return standings.byRow(totals);
}

/** A list orders the level teams only if it has a figure for every one. The first such decides.
 * @param {Standings} standings @param {(number | null)[][]} lists by team */
function listFigures({ teams, ranking, figures }, lists) {
  if (!lists.length) return null;
  figures.fill(0);
  for (const list of lists) {
    const usable = figures.map((_, row) => list[teams[row]] ?? 0);
    ranking.passOver(usable, (row) => list[teams[row]] === null);
    usable.forEach((figure, row) => (figures[row] ||= figure));
  }
  return figures;
}

/** Less than nothing, here and in the carried tables.
 * @param {Standings} standings @param {string} rule @returns {(number | null)[]} */
function cardsOf({ table, path, number, earlier }, rule) {
  const cards = table.cards[rule];
  const carried = earlier.map((each) => cardsOf(each, rule));
  path.luck.turnTo(PURPOSE.cards, number, Object.keys(table.cards).indexOf(rule));
  return path.competition.teams.map((_, team) => {
    const mean = cards?.unknown[team] ?? 0;
    if (path.isReal && (mean || carried.some((each) => each[team] === null))) return null;
    const standIn = mean && countAt(path.luck.uniform(), Math.exp(-mean), mean, 0);
    const own = (cards?.known[team] ?? 0) + standIn;
    return carried.reduce((sum, each) => sum + (each[team] ?? 0), -own);
  });
}

/** Two teams, and only two, who are level after drawing their last match.
 * @param {Standings} standings @param {Step & {kind: "shootout"}} step */
function shootoutsOf(standings, { ifAlone, matches }) {
  const { path, ranking } = standings;
  const sets = ranking.levelSets(ifAlone ? ranking.onPoints : ranking.rank);
  const size = standings.byTeam((row) => sets[row]);
  const rank = standings.byTeam((row) => ranking.rank[row]);
  /** @type {(number | null)[]} */
  const figures = path.competition.teams.map(() => 0);
  for (const { match, winner } of matches) {
    const [a, b] = path.competition.matches[match].sides;
    const drawn = path.goals[2 * match] === path.goals[2 * match + 1];
    if (!(drawn && size[a] === 2 && rank[a] === rank[b])) continue;
    if (winner !== null) figures[winner] = 1;
    else if (path.ratings) {
      const { ratings } = path;
      const [ours, theirs] = [
        [a, b],
        [b, a],
      ].map(
        ([x, y]) => Math.exp(ratings.pairing(0, x, y)) * ratings.edge(ratings.lastPeriod, x, y),
      );
      path.luck.turnTo(PURPOSE.shootout, standings.number, match);
      figures[path.luck.uniform() < shootoutChance(ratings.model.law, ours, theirs) ? a : b] = 1;
    }
  }
  return figures;
}
