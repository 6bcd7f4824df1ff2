// A table on one path: its teams, its points and its places, as stages/standings.py has them.

import { PURPOSE } from "./luck.js";
import { Ranking } from "./ranking.js";
import { OVERTIME } from "./scores.js";
import { figuresOf } from "./tiebreaks.js";

/** @import { Path } from "./path.js" */

/** The goals of a match that is left out. */
export const UNPLAYED = -1;

/** Figures are by team, and the ranking is by row. By team, one that is not here has a negative
 * number of its own. */
export class Standings {
  /** @param {Table} table @param {number} number @param {Path} path */
  constructor(table, number, path) {
    const teams = path.competition.teams.length;
    this.table = table;
    this.number = number;
    this.path = path;
    this.ranking = new Ranking(table);
    /** Each row's team. */
    this.teams = new Int32Array(table.entering.length);
    /** @type {Standings[]} */
    this.earlier = table.carried.map(({ stage }) => path.standings(stage));
    /** For each earlier table, the sets of teams whose matches are carried, if not all are.
     * @type {(Int32Array | null)[]} */
    this.carriedAmong = [];
    this.group = new Int32Array(teams);
    this.won = new Int32Array(teams);
    this.brought = new Int32Array(teams);
    this.dropped = new Int32Array(teams);
    this.points = new Int32Array(teams);
    this.sums = new Int32Array(teams);
    this.figures = new Float64Array(table.entering.length);
  }

  /** @param {(step: Step) => Float64Array | null} figures */
  play(figures = (step) => figuresOf(this, step)) {
    const { table, ranking } = this;
    this.enter();
    this.byTeam((row) => ranking.first[row], this.group);
    if (!table.members) this.keepCalledFor();
    this.carriedAmong = this.earlier.map((earlier, k) => {
      if (table.carriesAmong) return this.group;
      const { surplusFrom } = table.carried[k];
      const { rank } = earlier.ranking;
      return surplusFrom ? earlier.byTeam((r) => (rank[r] < surplusFrom ? 0 : rank[r])) : null;
    });
    this.addPoints();
    ranking.settle(figures);
    this.fill();
  }

  /** A figure from the matches whose sides are equal in `among`. It lasts until the next count.
   * @param {string} figure @param {Int32Array | null} among */
  count(figure, among = null) {
    this.addTo(this.sums.fill(0), figure, among);
    return this.sums;
  }

  /** @param {(row: number) => number} figure */
  byTeam(figure, found = new Int32Array(this.points.length)) {
    for (let team = 0; team < found.length; team++) found[team] = -1 - team;
    for (let row = 0; row < this.teams.length; row++) found[this.teams[row]] = figure(row);
    return found;
  }

  /** It lasts until the next call. @param {ArrayLike<number>} byTeam */
  byRow(byTeam) {
    for (let row = 0; row < this.teams.length; row++) this.figures[row] = byTeam[this.teams[row]];
    return this.figures;
  }

  /** Whether every match here and in the carried tables has a score. @returns {boolean} */
  isOver() {
    const [start, stop] = this.table.matches;
    const own = this.path.known.results.slice(start, stop).every((result) => result?.score);
    return own && this.earlier.every((earlier) => earlier.isOver());
  }

  /** @param {Int32Array} totals @param {string} figure @param {Int32Array | null} among */
  addTo(totals, figure, among) {
    const { sides, goals } = this.path;
    const [start, stop] = this.table.matches;
    for (let side = 0; side < 2; side++) {
      const [win, draw, loss, scored, conceded, lateWin, lateLoss, close, within] =
        this.table.figures[figure][side];
      for (let k = 2 * start + side; k < 2 * stop; k += 2) {
        if (goals[k] === UNPLAYED || (among && among[sides[k]] !== among[sides[k ^ 1]])) continue;
        const x = goals[k] & (OVERTIME - 1);
        const y = goals[k ^ 1] & (OVERTIME - 1);
        let worth = scored * x + conceded * y + (x > y ? win : x === y ? draw : loss);
        if (goals[k] >= OVERTIME && x !== y) worth += x > y ? lateWin : lateLoss;
        if (close && x < y && y - x <= within) worth += close;
        totals[sides[k]] += worth;
      }
    }
    this.earlier.forEach((each, k) => each.addTo(totals, figure, among ?? this.carriedAmong[k]));
  }

  /** Real groups rule out a path that sent other teams to them. */
  enter() {
    const { table, teams, path } = this;
    const { entering, members, pots, groups } = table;
    if (members) {
      teams.set(members);
      const { first } = this.ranking;
      const real = this.byTeam((row) => (pots ? 0 : first[row]), this.sums);
      path.possible &&= entering.every(
        (slot, k) => real[path.slots[slot]] === (pots ? 0 : first[k]),
      );
    } else if (pots) {
      // Shuffle each pot, and deal the teams round the groups in turn.
      path.luck.turnTo(PURPOSE.draw, this.number, 0);
      const balls = entering.map((slot, k) => ({ slot, turn: pots[k] + path.luck.uniform() }));
      balls.sort((a, b) => a.turn - b.turn);
      balls.forEach(({ slot }, k) => {
        teams[groups[k % groups.length].start + Math.floor(k / groups.length)] = path.slots[slot];
      });
    } else {
      entering.forEach((slot, row) => (teams[row] = path.slots[slot]));
    }
  }

  /** Leave out the possible matches that this path's groups do not call for. */
  keepCalledFor() {
    const { table, group, path } = this;
    const place = this.byTeam((row) => row - this.ranking.first[row], this.sums);
    for (let k = table.matches[0]; k < table.matches[1]; k++) {
      const { sides, byPlace } = path.competition.matches[k];
      const together = group[sides[0]] === group[sides[1]];
      if (!together || (byPlace && !table.hosts?.[place[sides[0]]][place[sides[1]]])) {
        path.goals[2 * k] = path.goals[2 * k + 1] = UNPLAYED;
      }
    }
  }

  /** Won here, carried in, awarded or deducted, and less what halving takes away. */
  addPoints() {
    const { table, points, brought, dropped } = this;
    this.won.set(this.count("points"));
    for (let team = 0; team < points.length; team++) {
      points[team] = this.won[team] + (table.adjusted?.[team] ?? 0);
      brought[team] = 0;
      for (const earlier of this.earlier) {
        brought[team] += earlier.points[team];
        if (!table.carriesAmong) points[team] += earlier.points[team] - earlier.won[team];
      }
    }
    this.teams.forEach((team, row) => {
      const halving = table.halving[row];
      dropped[team] = halving && Math.floor((brought[team] + halving - 1) / 2);
      points[team] -= dropped[team];
    });
  }

  /** Give the ranked teams their slots. */
  fill() {
    const { table, teams, path } = this;
    const { best, mirror, allocation, firstSlot } = table;
    const { rank, first } = this.ranking;
    teams.forEach((team, row) => (path.slots[firstSlot + first[row] + rank[row]] = team));
    if (mirror !== null) {
      const other = path.standings(mirror).ranking.rank;
      best.forEach(
        (slot, k) => (path.slots[slot] = path.slots[firstSlot + best.length - 1 - other[k]]),
      );
    }
    if (allocation) {
      const through = rank.reduce((bits, own, row) => bits | (Number(own < best.length) << row), 0);
      best.forEach((slot, k) => (path.slots[slot] = teams[allocation[through][k]]));
    }
  }
}
