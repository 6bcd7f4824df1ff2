// The sides of a knockout round on one path: real pairings first, and the rest by lot, as in
// stages/draw.py.

import { PURPOSE } from "./luck.js";

/** @import { Path } from "./path.js" */

const DEALS = 200; // of a draw that pairs two teams that are to be kept apart
const UNSEEDED = 2 ** 14;

export class Draw {
  /** @param {Round} round @param {number} number @param {Path} path */
  constructor(round, number, path) {
    const teams = path.competition.teams.length;
    this.round = round;
    this.number = number;
    this.path = path;
    /** Each tie's two teams, one tie after another. */
    this.sides = new Int32Array(2 * round.ties.length);
    /** The ties that real pairings have taken. */
    this.taken = new Uint8Array(round.ties.length);
    /** The pot that each team is still in. */
    this.potOf = new Int32Array(teams);
    this.tiers = new Int32Array(teams).fill(UNSEEDED);
    round.tiers.forEach((tier, depth) => tier.forEach((team) => (this.tiers[team] = depth)));
    /** By team, smaller for the higher side. */
    this.seeds = new Int32Array(teams);
    /** For each pot, the sides that it fills. */
    this.places = round.pots.map(() => /** @type {number[]} */ ([]));
    round.ties.flatMap((tie) => tie.pots).forEach((pot, side) => this.places[pot].push(side));
  }

  make() {
    const { round, path, sides, taken, potOf } = this;
    this.seeds.set(this.tiers);
    for (const [slot, place] of round.seeds) this.seeds[path.slots[slot]] = place;
    path.luck.turnTo(PURPOSE.draw, this.number, 0);
    taken.fill(0);
    potOf.fill(-1);
    round.pots.forEach((slots, pot) => slots.forEach((slot) => (potOf[path.slots[slot]] = pot)));
    for (const tie of round.real) this.place(tie);
    if (!path.possible) return;

    const group = round.apart && round.table !== null && path.standings(round.table).group;
    for (let deal = 0; deal < DEALS; deal++) {
      round.pots.forEach((_, pot) => this.deal(pot));
      if (
        !group ||
        taken.every((real, k) => real || group[sides[2 * k]] !== group[sides[2 * k + 1]])
      ) {
        break;
      }
    }
    round.ties.forEach((tie, k) => {
      path.slots[tie.sides[0]] = sides[2 * k];
      path.slots[tie.sides[1]] = sides[2 * k + 1];
    });
  }

  /** Put a real pairing in one of its ties by lot, or rule out a path on which it fits none.
   * @param {KnownTie} tie */
  place({ teams: [a, b], positions }) {
    const { round, path, potOf } = this;
    /** @param {number} k @param {number} first @param {number} second */
    const fits = (k, first, second) =>
      round.ties[k].pots[0] === potOf[first] && round.ties[k].pots[1] === potOf[second];
    const open = positions.filter((k) => !this.taken[k] && (fits(k, a, b) || fits(k, b, a)));
    if (!open.length) {
      path.possible = false;
      return;
    }
    const k = open[Math.floor(path.luck.uniform() * open.length)];
    this.sides.set(fits(k, a, b) ? [a, b] : [b, a], 2 * k);
    this.taken[k] = 1;
    potOf[a] = potOf[b] = -1;
  }

  /** Fill a pot's open sides with the teams that are left in it. @param {number} pot */
  deal(pot) {
    const { round, path, seeds } = this;
    const [slots, places] = [round.pots[pot], this.places[pot]];
    if (slots.length === 1) {
      this.sides[places[0]] = path.slots[slots[0]];
      return;
    }
    const teams = slots.map((slot) => path.slots[slot]).filter((team) => this.potOf[team] === pot);
    if (round.reseed) teams.sort((a, b) => seeds[a] - seeds[b]);
    else path.luck.shuffle(teams);
    const open = places.filter((side) => !this.taken[side >> 1]);
    // The first meets the last, and so on inwards.
    open.forEach(
      (side, k) => (this.sides[side] = teams[k % 2 ? teams.length - 1 - (k >> 1) : k >> 1]),
    );
  }
}
