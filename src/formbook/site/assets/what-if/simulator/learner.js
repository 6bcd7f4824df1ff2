// What picks teach each model's ratings, as in competitions/what_if.py.

import { turnedResult } from "../results.js";
import { gameRates } from "./knockout.js";
import { resultChance, tieChance } from "./likelihood.js";
import { Ratings } from "./ratings.js";

/** @import { MatchPick, TiePick } from "./picks.js" */

/** The ratings are kept after every so many picks, so that one more pick is quick. */
const KEPT_EVERY = 20;

export class Learner {
  /** @param {Competition} competition @param {Model[]} models */
  constructor(competition, models) {
    this.competition = competition;
    /** Each has the picks since the one before it, as text. */
    this.kept = [{ picks: "", ratings: models.map((model) => new Ratings(model)) }];
  }

  /** The ratings after some picks of the tables' matches, and those that are too unlikely.
   * @param {MatchPick[]} picks */
  fromMatches(picks) {
    /** @param {number} k */
    const text = (k) => JSON.stringify(picks.slice((k - 1) * KEPT_EVERY, k * KEPT_EVERY));
    const stale = this.kept.findIndex((each, k) => k && each.picks !== text(k));
    if (stale > 0) this.kept.length = stale;
    const ratings = this.kept[this.kept.length - 1].ratings.map((each) => each.copy());
    const refused = [];
    for (let k = (this.kept.length - 1) * KEPT_EVERY; k < picks.length; k++) {
      if (!ratings.every((own) => this.fromMatch(own, picks[k]))) refused.push(picks[k]);
      if ((k + 1) % KEPT_EVERY === 0 && !refused.length) {
        this.kept.push({ picks: text(this.kept.length), ratings: ratings.map((r) => r.copy()) });
      }
    }
    return { ratings, refused };
  }

  /** @param {Ratings} ratings @param {MatchPick} pick */
  fromMatch(ratings, { match, result }) {
    const { law, periods } = ratings.model;
    const [ours, theirs] = ratings.matchRates.subarray(2 * match);
    return ratings.observe(this.competition.matches[match].sides, periods[match], (x, y) =>
      resultChance(law, result, ours * x, theirs * y),
    );
  }

  /** False if the pick is too unlikely.
   * @param {Ratings} ratings @param {TiePick} pick @param {FixedTie} tie */
  fromTie(ratings, { stage, game, result: named }, tie) {
    const { law } = ratings.model;
    const round = /** @type {Round} */ (this.competition.stages[stage]);
    const drawn = { position: tie.positions[0], side: tie.side, teams: tie.teams };
    const means = round.hosting.map((_, k) => gameRates(ratings, round, stage, drawn, k));
    const result = tie.turned ? turnedResult(named) : named;
    return ratings.observe(tie.teams, ratings.lastPeriod, (x, y) => {
      const rates = means.map(([ours, theirs]) => /** @type {Pair} */ ([ours * x, theirs * y]));
      if (game !== null) return resultChance(law, result, ...rates[game]);
      const first = tieChance(law, round, tie, rates, this.competition.extraTimeShare);
      return result.lead > 0 ? first : Math.max(1 - first, 0);
    });
  }
}
