// A competition on one path: who holds each slot, stage after stage, as in competitions/paths.py.

import { Knockout } from "./knockout.js";
import { Luck, PURPOSE } from "./luck.js";
import { OVERTIME, Scorer } from "./scores.js";
import { Standings, UNPLAYED } from "./table.js";

/** @import { Known } from "./picks.js" */
/** @import { Ratings } from "./ratings.js" */

/** Tries at a path that agrees with the real pairings. */
const ATTEMPTS = 2 ** 13;

export class Path {
  /** @param {Competition} competition @param {Known} known */
  constructor(competition, known) {
    this.competition = competition;
    this.known = known;
    this.luck = new Luck();
    /** Without them it is the real table's path, on which nothing is made up.
     * @type {Ratings | null} */
    this.ratings = null;
    /** Whether it agrees with the real results. */
    this.possible = true;
    this.ballots = 0;
    this.slots = new Int32Array(competition.slots).map((_, slot) => {
      return slot < competition.teams.length ? slot : -1;
    });
    /** These two have each match's home side and then its away side. */
    this.sides = Int32Array.from(competition.matches.flatMap((match) => match.sides));
    this.goals = Int32Array.from(
      known.results.flatMap((each) => each?.score ?? [UNPLAYED, UNPLAYED]),
    );
    /** The matches that have no score. */
    this.unscored = known.results.flatMap((result, k) => (result?.score ? [] : k));
    /** @type {(Standings | Knockout)[]} */
    this.stages = [];
    competition.stages.forEach((stage, k) => {
      const isTable = stage.kind === "table";
      this.stages.push(isTable ? new Standings(stage, k, this) : new Knockout(stage, k, this));
    });
  }

  get isReal() {
    return !this.ratings;
  }

  /** @param {number} stage */
  standings(stage) {
    return /** @type {Standings} */ (this.stages[stage]);
  }

  /** Play the path of this number. One that the real results rule out is played anew.
   * @param {number} number @param {Ratings} ratings @param {Scorer} scorer */
  play(number, ratings, scorer = new Scorer(ratings.model.law, this.luck)) {
    this.ratings = ratings;
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      this.luck.path = number * ATTEMPTS + attempt;
      this.possible = true;
      this.ballots = 0;
      this.drawScores(ratings, scorer);
      for (const stage of this.stages) {
        if (!this.possible) break;
        if (stage instanceof Knockout) stage.play(ratings, scorer);
        else stage.play();
      }
      if (this.possible) return;
    }
    throw new Error("No simulation agrees with the real pairings.");
  }

  /** @param {Ratings} ratings @param {Scorer} scorer */
  drawScores(ratings, scorer) {
    const { sides, goals, luck } = this;
    const { matchRates, model } = ratings;
    const mark = this.competition.marksOvertime ? OVERTIME : 0;
    for (const match of this.unscored) {
      const k = 2 * match;
      const period = model.periods[match];
      const ours = matchRates[k] * ratings.edge(period, sides[k], sides[k + 1]);
      const theirs = matchRates[k + 1] * ratings.edge(period, sides[k + 1], sides[k]);
      const picked = this.known.results[match];
      luck.turnTo(PURPOSE.match, 0, match);
      if (picked) scorer.drawWith(picked.lead, ours, theirs);
      else scorer.draw(ours, theirs);
      goals[k] = scorer.home + (scorer.overtime ? mark : 0);
      goals[k + 1] = scorer.away + (scorer.overtime ? mark : 0);
    }
  }
}
