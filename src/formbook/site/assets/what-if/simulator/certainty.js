// What the results and the picks leave certain: the ties that are fixed, and the teams' fates.
//
// A slot is open while any match that leads to it has neither a result nor a pick. The others can
// depend only on margins and on lots, so they are tried with scores far wilder than a model's.

import { Knockout, pairKey } from "./knockout.js";
import { Path } from "./path.js";
import { leadByScores, tieId } from "./picks.js";
import { Scorer } from "./scores.js";

/** @import { Known } from "./picks.js" */
/** @import { Ratings } from "./ratings.js" */
/** @import { Standings } from "./table.js" */

const TRIALS = 400;

/** Either side is as likely to score anything up to 400, and overtime is common. */
class WildScorer extends Scorer {
  draw() {
    const { luck } = this;
    const most = luck.uniform() < 0.5 ? 3 : 400 ** luck.uniform() + 2;
    this.home = Math.floor(luck.uniform() * most);
    this.away = Math.floor(luck.uniform() * most);
    this.overtime = this.law.settled > 0 && luck.uniform() < 0.5;
  }
}

export class Certainty {
  /** @param {Competition} competition @param {Known} known @param {Ratings} ratings */
  constructor(competition, known, ratings) {
    this.competition = competition;
    this.known = known;
    const path = new Path(competition, known);
    const scorer = new WildScorer(ratings.model.law, path.luck);
    /** The slots of each trial. @type {Int32Array[]} */
    this.trials = [];
    /** By stage, the ties that were held in every trial.
     * @type {Map<number, Knockout["ties"][number]>[]} */
    this.held = [];
    /** The slots that luck filled in some trial. */
    this.byLuck = new Set();
    for (let trial = 0; trial < TRIALS; trial++) {
      path.play(trial, ratings, scorer);
      this.trials.push(path.slots.slice());
      path.stages.forEach((stage) => stage instanceof Knockout && this.noteTies(stage));
    }
    /** For each slot that is open, the slots that may feed it. @type {Map<number, number[]>} */
    this.open = new Map();
    /** The teams that may hold each slot, as they are asked for. @type {Set<number>[]} */
    this.candidates = [];
    /** A draw may move a tie that is decided. So for each winner's and loser's slot, these are the
     * teams that hold it by right on some paths, and those that never can.
     * @type {Map<number, {rightful: Set<number>, barred: Set<number>}>} */
    this.decided = new Map();
    for (const stage of path.stages) {
      if (stage instanceof Knockout) this.openRound(stage);
      else this.openTable(stage);
    }
  }

  /** The ties whose teams are certain. @returns {FixedTie[]} */
  fixedTies() {
    return this.competition.stages.flatMap((round, stage) => {
      if (round.kind !== "round") return [];
      return [...this.held[stage]].flatMap(([key, { position, side, teams }]) => {
        const real = round.real.find((tie) => pairKey(...tie.teams) === key) ?? null;
        if (!real && round.ties[position].sides.some((slot) => this.open.has(slot))) return [];
        const known = this.known.ties[stage].get(key);
        const same = !known || known.teams[0] === teams[0];
        const goals = round.hosting.map((_, game) => {
          const score = known?.goals[game] ?? null;
          return score && !same ? /** @type {Pair} */ ([score[1], score[0]]) : score;
        });
        const won = round.hosting.map((_, game) => {
          const first = known?.won[game] ?? null;
          return first === null ? null : first === same;
        });
        const [ours, theirs] = [true, false].map((x) => won.filter((each) => each === x).length);
        const games = round.isSeries ? (won.length + 1) / 2 + Math.min(ours, theirs) : won.length;
        const [winner, level] = [known?.winner ?? null, known?.level ?? false];
        const tie = { teams, positions: [position], goals, won, winner, level };
        const wonOnScores = leadByScores(round, tie) !== 0;
        const named = tieId(this.competition, stage, teams);
        return { ...tie, ...named, stage, side, real, games, wonOnScores };
      });
    });
  }

  /** By team: 1 if it is sure to hold one of these slots, 0 if it cannot, and otherwise null.
   * @param {number[]} slots */
  fates(slots) {
    const times = this.competition.teams.map(() => 0);
    for (const slot of slots) {
      const [isOpen, rightful] = [this.open.has(slot), this.decided.get(slot)?.rightful];
      for (const trial of isOpen && !rightful?.size ? [] : this.trials) {
        if (!isOpen || rightful?.has(trial[slot])) times[trial[slot]]++;
      }
    }
    const possible = this.mayHold(slots);
    return times.map((count, team) => (count >= TRIALS ? 1 : possible.has(team) ? null : 0));
  }

  /** By slot, the team that is sure to be in each tie, and to win it. */
  holders() {
    const ties = this.competition.stages.flatMap((each) =>
      each.kind === "round" ? each.ties : [],
    );
    /** @type {Map<number, number>} */
    const found = new Map();
    for (const slot of ties.flatMap((tie) => [...tie.sides, tie.winner])) {
      const teams = this.mayHold([slot]);
      if (teams.size === 1) found.set(slot, [...teams][0]);
    }
    return found;
  }

  /** @param {number[]} slots @returns {Set<number>} */
  mayHold(slots) {
    const teams = new Set();
    for (const slot of slots) {
      const feeders = this.open.get(slot);
      this.candidates[slot] ??= feeders
        ? this.mayHold(feeders)
        : new Set(this.trials.map((trial) => trial[slot]));
      const barred = this.decided.get(slot)?.barred;
      for (const team of this.candidates[slot]) if (!barred?.has(team)) teams.add(team);
      if (teams.size === this.competition.teams.length) break;
    }
    return teams;
  }

  /** @param {Knockout} knockout */
  noteTies({ number, round, ties }) {
    const held = ties.filter((tie) => tie.held);
    this.held[number] ??= new Map(held.map((tie) => [pairKey(...tie.teams), structuredClone(tie)]));
    if (this.held[number].size) {
      const keys = new Set(held.map((tie) => pairKey(...tie.teams)));
      for (const key of this.held[number].keys()) if (!keys.has(key)) this.held[number].delete(key);
    }
    for (const tie of ties) if (tie.open) this.byLuck.add(round.ties[tie.position].winner);
  }

  /** @param {Knockout} knockout */
  openRound({ number, round: { ties, pots } }) {
    const [winners, losers] = [new Set(), new Set()];
    for (const [key, { teams, winner }] of this.known.ties[number]) {
      if (winner === null || !this.held[number].has(key)) continue;
      winners.add(winner);
      losers.add(teams[0] + teams[1] - winner);
    }
    for (const tie of ties) {
      this.decided.set(tie.winner, { rightful: winners, barred: losers });
      this.decided.set(tie.winner + 1, { rightful: losers, barred: winners });
      tie.sides.forEach((slot, side) => {
        const pot = pots[tie.pots[side]];
        if (!pot.includes(slot) && pot.some((each) => this.open.has(each)))
          this.open.set(slot, pot);
      });
      if (this.byLuck.has(tie.winner) || tie.sides.some((slot) => this.open.has(slot))) {
        this.open.set(tie.winner, tie.sides).set(tie.winner + 1, tie.sides);
      }
    }
  }

  /** @param {Standings} standings */
  openTable(standings) {
    const { groups, entering, pots, members, firstSlot, best, mirror } = standings.table;
    const waiting = this.waiting(standings);
    for (const { start, stop } of groups) {
      const drawn = pots ? entering : entering.slice(start, stop);
      const feeders = members?.slice(start, stop) ?? drawn;
      const unknown = feeders.some((slot) => this.open.has(slot));
      if (unknown || [...this.mayHold(feeders)].some((team) => waiting.has(team))) {
        for (let row = start; row < stop; row++) this.open.set(firstSlot + row, feeders);
      }
    }
    const other = mirror === null ? standings.table : standings.path.standings(mirror).table;
    if (this.open.has(firstSlot) || this.open.has(other.firstSlot)) {
      for (const slot of best) this.open.set(slot, entering);
    }
  }

  /** The teams with a match that is neither played nor picked, here or in a carried table.
   * @param {Standings} standings @returns {Set<number>} */
  waiting({ table, earlier }) {
    const teams = new Set(earlier.flatMap((each) => [...this.waiting(each)]));
    for (let k = table.matches[0]; k < table.matches[1]; k++) {
      if (!this.known.results[k]) this.competition.matches[k].sides.forEach((t) => teams.add(t));
    }
    return teams;
  }
}
