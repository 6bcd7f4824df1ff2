// The tables as they would stand on the results and the picks alone.

import { Path } from "./path.js";
import { Standings, UNPLAYED } from "./table.js";
import { figuresOf } from "./tiebreaks.js";

/** @import { Known } from "./picks.js" */

/** The margin of a win that has no score. It is never shown, and earns no loser a bonus. */
const ANY_MARGIN = 1000;

/** By stage, its rows in order, or null while its teams are open. Where a pick has no score,
 * its teams are ordered by points alone.
 * @param {Competition} competition @param {Known} known
 * @param {(table: Table, team: number) => number} lots orders the teams that are left level
 * @returns {(StandingRow[] | null)[]} */
export function tablesOf(competition, known, lots) {
  const path = new Path(competition, known);
  const [unscored, noMargin] = [new Set(), new Set()];
  known.results.forEach((result, match) => {
    if (!result || result.score) return;
    path.goals[2 * match] = result.lead > 0 ? ANY_MARGIN : 0;
    path.goals[2 * match + 1] = result.lead < 0 ? ANY_MARGIN : 0;
    for (const team of competition.matches[match].sides) {
      unscored.add(team);
      if (result.lead) noMargin.add(team);
    }
  });

  /** @type {(StandingRow[] | null)[]} */
  const tables = competition.stages.map(() => null);
  for (const standings of path.stages) {
    if (!(standings instanceof Standings)) continue;
    const { table, ranking, teams } = standings;
    const entered = table.isRanking && table.entering.every((slot) => path.slots[slot] >= 0);
    if (!(table.members || entered) || table.carried.some(({ stage }) => !tables[stage])) continue;
    let ballots = 0;
    standings.play((step) => {
      if (step.kind === "lots") {
        const again = ballots++ > 0; // as a last resort, the order of the list
        return standings.figures.map((_, row) => (again ? -row : lots(table, teams[row])));
      }
      const figures = figuresOf(standings, step);
      if (!figures || step.kind === "points") return figures;
      return ranking.passOver(figures, (row) => unscored.has(teams[row]));
    });
    const played = standings.count("played").slice();
    for (const { matches } of [table, ...standings.earlier.map((earlier) => earlier.table)]) {
      for (const { score, sides } of competition.matches.slice(...matches)) {
        if (score?.[0] === UNPLAYED) sides.forEach((team) => played[team]++); // both forfeited it
      }
    }
    const difference = standings.count("goal_difference");
    const order = path.slots.subarray(table.firstSlot, table.firstSlot + teams.length);
    tables[standings.number] = [...order].map((team) => ({
      team,
      played: played[team],
      points: standings.points[team],
      difference: noMargin.has(team) ? null : difference[team],
    }));
  }
  applyDeciders(competition, known, tables);
  return tables;
}

/** The winner of a match that decided a level place goes above the loser.
 * @param {Competition} competition @param {Known} known @param {(StandingRow[] | null)[]} tables */
function applyDeciders({ stages }, known, tables) {
  stages.forEach((round, stage) => {
    const rows = round.kind === "round" && round.ifLevel && tables[round.table ?? -1];
    if (!rows) return;
    for (const { teams, winner } of known.ties[stage].values()) {
      const [above, below] = rows.flatMap((row, k) => (teams.includes(row.team) ? k : []));
      if (rows[below].team === winner) [rows[above], rows[below]] = [rows[below], rows[above]];
    }
  });
}
