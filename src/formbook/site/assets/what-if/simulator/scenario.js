// A competition under some picks, with all that they teach the ratings, as in what_if.py.

import { turnedResult } from "../results.js";
import { Certainty } from "./certainty.js";
import { gameRates, pairKey } from "./knockout.js";
import { resultChance, tieChance } from "./likelihood.js";
import { PURPOSE } from "./luck.js";
import { Path } from "./path.js";
import { Known } from "./picks.js";
import { Ratings } from "./ratings.js";

/** @import { Placed } from "./picks.js" */

/** Paths that share a draw of the ratings' errors. Half of them take its mirror image. */
export const PATHS_A_WORLD = 10;

export class Scenario {
  /** Picks that cannot count are set aside, which may undo the ties of others.
   * @param {Competition} competition @param {Model[]} models @param {Picks} picks */
  constructor(competition, models, picks) {
    this.competition = competition;
    const left = new Map(picks);
    const setAside = [];
    let dropped;
    do {
      this.known = new Known(competition, left);
      this.ratings = models.map((model) => new Ratings(model));
      this.certainty = new Certainty(competition, this.known, this.ratings[0]);
      this.ties = this.certainty.fixedTies();
      dropped = this.learn();
      for (const { id } of dropped) left.delete(id);
      setAside.push(...dropped);
    } while (dropped.length);
    this.setAside = [...this.known.setAside, ...setAside];
    this.path = new Path(competition, this.known);

    // Picks favour the members of an ensemble that found them likelier.
    const likeliest = Math.max(...this.ratings.map((each) => each.logChance));
    const weights = this.ratings.map((r) => r.model.weight * Math.exp(r.logChance - likeliest));
    const total = weights.reduce((sum, weight) => sum + weight);
    this.weights = weights.map((weight) => weight / total);
  }

  /** Play the paths of one draw of the ratings. @param {number} world @param {() => void} count */
  playWorld(world, count) {
    const { path, weights } = this;
    path.luck.path = world;
    path.luck.turnTo(PURPOSE.form, 0, 0);
    let u = path.luck.uniform();
    const ratings = this.ratings.find((_, k) => (u -= weights[k]) < 0) ?? this.ratings[0];
    ratings.drawErrors(path.luck);
    for (let k = 0; k < PATHS_A_WORLD; k++) {
      if (k % (PATHS_A_WORLD / 2) === 0) ratings.takeForm(k ? -1 : 1);
      path.play(world * PATHS_A_WORLD + k, ratings);
      count();
    }
  }

  /** Update the ratings for each pick in turn, and return those that cannot count.
   * @returns {SetAside[]} */
  learn() {
    /** @param {SetAside["why"]} why @returns {(pick: Placed) => SetAside} */
    const aside = (why) => (pick) => {
      const teams = "match" in pick ? this.competition.matches[pick.match].sides : pick.teams;
      return { id: pick.id, why, teams, real: null };
    };
    const { placed } = this.known;
    const open = placed.filter((pick) => "stage" in pick && !this.tieOf(pick));
    if (open.length) return open.map(aside("open"));
    const refused = placed.filter((pick) => !this.ratings.every((own) => this.observe(own, pick)));
    return refused.map(aside("impossible"));
  }

  /** @param {{stage: number, teams: Pair, game: number | null}} pick */
  tieOf({ stage, teams, game }) {
    const key = pairKey(...teams);
    const tie = this.ties?.find((each) => each.stage === stage && pairKey(...each.teams) === key);
    return tie && (game ?? 0) < tie.games ? tie : undefined;
  }

  /** @param {Ratings} ratings @param {Placed} pick */
  observe(ratings, pick) {
    const { law, periods } = ratings.model;
    const { matches, stages, extraTimeShare } = this.competition;
    if ("match" in pick) {
      const [ours, theirs] = ratings.matchRates.subarray(2 * pick.match);
      return ratings.observe(matches[pick.match].sides, periods[pick.match], (x, y) =>
        resultChance(law, pick.result, ours * x, theirs * y),
      );
    }
    const { stage, game } = pick;
    const [round, tie] = [/** @type {Round} */ (stages[stage]), this.tieOf(pick)];
    if (!tie) return false;
    const drawn = { position: tie.positions[0], side: tie.side, teams: tie.teams };
    const means = round.hosting.map((_, k) => gameRates(ratings, round, stage, drawn, k));
    const result = tie.turned ? turnedResult(pick.result) : pick.result;
    return ratings.observe(tie.teams, ratings.lastPeriod, (x, y) => {
      const rates = means.map(([ours, theirs]) => /** @type {Pair} */ ([ours * x, theirs * y]));
      if (game !== null) return resultChance(law, result, ...rates[game]);
      const first = Math.min(tieChance(law, round, tie, rates, extraTimeShare), 1);
      return result.lead > 0 ? first : 1 - first;
    });
  }
}
