// Joining the reader's picks to the real results.
//
// A table's match has the id `home_away`, or `home_away_2` for their second such meeting. A tie's
// is `round.first_second`, with its teams in the order of the alphabet, and a game adds `.1`.

import { resultOf, turnedResult } from "../results.js";
import { pairKey, tieLead } from "./knockout.js";
import { OVERTIME } from "./scores.js";

/** @typedef {{id: string, result: Result, match: number}} MatchPick */

/** `game` is null for the whole tie.
 * @typedef {{id: string, result: Result, stage: number, teams: Pair, game: number | null}} TiePick */

/** @param {Competition} competition @param {number} stage @param {Pair} teams */
export function tieId(competition, stage, teams) {
  const names = teams.map((team) => competition.teams[team]);
  const turned = names[0] > names[1];
  return { id: `${competition.stages[stage].key}.${names.sort().join("_")}`, turned };
}

/** All that is known of the tables' matches and of each round's ties. */
export class Known {
  /** @param {Competition} competition @param {Picks} picks */
  constructor(competition, picks = new Map()) {
    this.competition = competition;
    this.results = competition.matches.map(({ score }) => score && resultOf(score));
    /** By stage and `pairKey`. A tie that is only picked has no positions. */
    this.ties = competition.stages.map((stage) => {
      const real = stage.kind === "round" ? structuredClone(stage.real) : [];
      return new Map(real.map((tie) => [pairKey(...tie.teams), tie]));
    });
    /** @type {MatchPick[]} */
    this.matchPicks = [];
    /** @type {TiePick[]} */
    this.tiePicks = [];
    /** @type {SetAside[]} */
    this.setAside = [];
    const matches = new Map(competition.matches.map(({ id }, match) => [id, match]));
    for (const [id, result] of picks) {
      const match = matches.get(id);
      if (match !== undefined) this.pickMatch(id, match, result);
      else this.pickTie(id, result);
    }
    this.decideByScores();
  }

  /** @param {string} id @param {number} match @param {Result} result */
  pickMatch(id, match, result) {
    const { score, sides } = this.competition.matches[match];
    if (score) {
      const real = score[0] < 0 ? null : resultOf([score[0] % OVERTIME, score[1] % OVERTIME]);
      this.setAside.push({ id, why: "played", teams: sides, real });
    } else {
      this.results[match] = result;
      this.matchPicks.push({ id, result, match });
    }
  }

  /** @param {string} id @param {Result} result */
  pickTie(id, result) {
    const { competition } = this;
    const [key, names = "", number] = id.split(".");
    const stage = competition.stages.findIndex((each) => each.key === key);
    const round = competition.stages[stage];
    const teams = /** @type {Pair} */ (names.split("_").map((n) => competition.teams.indexOf(n)));
    const game = number ? Number(number) - 1 : null;
    const named =
      round?.kind === "round" && teams.length === 2 && teams[0] !== teams[1] && !teams.includes(-1);
    const fits = named && (game === null ? result.lead : result.score && game in round.hosting);
    if (!fits || tieId(competition, stage, teams).id + (number ? `.${number}` : "") !== id) {
      this.setAside.push({ id, why: "unknown", teams: null, real: null });
      return;
    }
    const blank = () => round.hosting.map(() => null);
    /** @type {KnownTie} */
    const fresh = {
      teams,
      positions: [],
      goals: blank(),
      won: blank(),
      winner: null,
      level: false,
    };
    const tie = this.ties[stage].get(pairKey(...teams)) ?? fresh;
    /** @param {Result} each */
    const facing = (each) => (tie.teams[0] === teams[0] ? each : turnedResult(each));
    const played = game === null ? null : tie.goals[game];
    const real = round.real.find((each) => pairKey(...each.teams) === pairKey(...teams));
    if (played || (real && real.winner !== null)) {
      const winner = game === null ? { lead: tie.winner === teams[0] ? 1 : -1, score: null } : null;
      this.setAside.push({
        id,
        why: "played",
        teams,
        real: played ? facing(resultOf(played)) : winner,
      });
      return;
    }
    if (game === null) tie.winner = teams[result.lead > 0 ? 0 : 1];
    else {
      const { lead, score } = facing(result);
      tie.goals[game] = score;
      tie.won[game] = lead ? lead > 0 : null;
    }
    this.ties[stage].set(pairKey(...teams), tie);
    this.tiePicks.push({ id, result, stage, teams, game });
  }

  /** Scores that decide a tie overrule a picked winner, which then teaches nothing more. */
  decideByScores() {
    this.tiePicks = this.tiePicks.filter((pick) => {
      const tie = /** @type {KnownTie} */ (this.ties[pick.stage].get(pairKey(...pick.teams)));
      const lead = leadByScores(/** @type {Round} */ (this.competition.stages[pick.stage]), tie);
      if (lead) tie.winner = tie.teams[lead > 0 ? 0 : 1];
      return !lead || pick.game !== null;
    });
  }
}

/** Zero while the scores leave a tie open. @param {Round} round @param {KnownTie} tie */
export function leadByScores(round, { goals, won }) {
  if (round.isSeries) {
    /** @param {boolean} first */
    const through = (first) => 2 * won.filter((each) => each === first).length > won.length;
    return Number(through(true)) - Number(through(false));
  }
  const scores = goals.filter((score) => score !== null);
  if (scores.length < goals.length) return 0;
  const margin = scores.reduce((sum, [ours, theirs]) => sum + ours - theirs, 0);
  return tieLead(margin, round.awayGoals && scores.length === 2, scores[1]?.[0], scores[0][1]);
}
