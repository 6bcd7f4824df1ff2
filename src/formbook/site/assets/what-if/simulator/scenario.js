// A competition under some picks: those that count, the ties that they fix, and the ratings.

import { Certainty } from "./certainty.js";
import { pairKey } from "./knockout.js";
import { PURPOSE } from "./luck.js";
import { Path } from "./path.js";
import { Known } from "./picks.js";

/** @import { Learner } from "./learner.js" */
/** @import { TiePick } from "./picks.js" */

/** Paths that share a draw of the ratings' errors. Half of them take its mirror image. */
export const PATHS_A_WORLD = 10;

/** A pick that cannot count is set aside, which may undo the ties of others.
 * @param {Learner} learner @param {Picks} picks @returns {Scenario} */
export function scenarioOf(learner, picks) {
  const left = new Map(picks);
  const setAside = [];
  for (;;) {
    const scenario = new Scenario(learner, left);
    if (!scenario.dropped.length) {
      scenario.setAside.push(...setAside);
      return scenario;
    }
    setAside.push(...scenario.dropped);
    for (const { id } of scenario.dropped) left.delete(id);
  }
}

export class Scenario {
  /** @param {Learner} learner @param {Picks} picks */
  constructor(learner, picks) {
    const { competition } = learner;
    this.known = new Known(competition, picks);
    this.setAside = this.known.setAside;
    this.path = new Path(competition, this.known);
    const { ratings, refused } = learner.fromMatches(this.known.matchPicks);
    this.ratings = ratings;
    this.certainty = new Certainty(competition, this.known, ratings[0]);
    this.ties = this.certainty.fixedTies();

    /** The picks that turn out not to count. @type {SetAside[]} */
    this.dropped = refused.map(({ id, match }) => {
      return { id, why: "impossible", teams: competition.matches[match].sides, real: null };
    });
    for (const pick of this.known.tiePicks) {
      const tie = this.tieOf(pick);
      if (tie && ratings.every((own) => learner.fromTie(own, pick, tie))) continue;
      const why = tie ? "impossible" : "open";
      this.dropped.push({ id: pick.id, why, teams: pick.teams, real: null });
    }

    // Picks favour the members of an ensemble that found them likelier.
    const likeliest = Math.max(...ratings.map((each) => each.logChance));
    const weights = ratings.map((each) => each.model.weight * Math.exp(each.logChance - likeliest));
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

  /** A pick's tie, if that is fixed and its game is sure to be played. @param {TiePick} pick */
  tieOf({ stage, teams, game }) {
    const key = pairKey(...teams);
    const tie = this.ties.find((each) => each.stage === stage && pairKey(...each.teams) === key);
    return tie && (game ?? 0) < tie.games ? tie : undefined;
  }
}
