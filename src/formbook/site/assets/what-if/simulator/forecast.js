// Counting a scenario's paths batch by batch, and comparing them with those that have no picks.

import { PATHS_A_WORLD, scenarioOf } from "./scenario.js";
import { tablesOf } from "./tables.js";

/** @import { Learner } from "./learner.js" */

const WORLDS_A_BATCH = 10;
export const PATHS_A_BATCH = WORLDS_A_BATCH * PATHS_A_WORLD;

/** A change is shown beyond so many standard errors, which takes some batches to know. */
const STANDARD_ERRORS = 4;
const FEWEST_BATCHES = 12;

export class Forecast {
  /** @param {Learner} learner @param {Picks} picks */
  constructor(learner, picks) {
    const { competition } = learner;
    this.competition = competition;
    this.scenario = scenarioOf(learner, picks);
    /** As (slots, teams). */
    this.holding = new Float32Array(competition.slots * competition.teams.length);
    /** Each batch's sums, as (events and then points, teams). @type {Float32Array[]} */
    this.batches = [];
    this.fates = competition.events.map(({ slots }) => this.scenario.certainty.fates(slots));
    this.holders = this.scenario.certainty.holders();
  }

  get paths() {
    return this.batches.length * PATHS_A_BATCH;
  }

  playBatch() {
    const { competition, scenario, holding } = this;
    const { path } = scenario;
    const { events, divisions } = competition;
    const teams = competition.teams.length;
    const sums = new Float32Array((events.length + 1) * teams);
    const count = () => {
      const { slots } = path;
      for (let slot = 0; slot < slots.length; slot++) holding[slot * teams + slots[slot]]++;
      for (let k = 0; k < events.length; k++) {
        for (const slot of events[k].slots) sums[k * teams + slots[slot]]++;
      }
      for (const stage of divisions) {
        const { points } = path.standings(stage);
        for (let team = 0; team < teams; team++) sums[events.length * teams + team] += points[team];
      }
    };
    const first = this.batches.length * WORLDS_A_BATCH;
    for (let k = 0; k < WORLDS_A_BATCH; k++) scenario.playWorld(first + k, count);
    this.batches.push(sums);
  }

  /** @param {Forecast} plain the forecast without picks, whose batches had the same luck */
  report(plain) {
    const { competition, scenario } = this;
    const keys = [...competition.events.map(({ key }) => `p_${key}`), "expected_points"];
    const estimates = keys.map((key, row) => [
      key,
      competition.teams.map((_, team) => this.estimate(plain, row, team)),
    ]);
    return {
      paths: this.paths,
      counted: scenario.known.matchPicks.length + scenario.known.tiePicks.length,
      setAside: scenario.setAside,
      ties: scenario.ties,
      tables: tablesOf(competition, scenario.known, (table, team) => -this.meanPlace(table, team)),
      estimates: /** @type {Answer["estimates"]} */ (Object.fromEntries(estimates)),
      holders: this.holders,
      holding: this.holding.map((count) => count / this.paths),
    };
  }

  /** @param {Forecast} plain @param {number} row @param {number} team @returns {Estimate} */
  estimate(plain, row, team) {
    const cell = row * this.competition.teams.length + team;
    const value = this.batches.reduce((sum, batch) => sum + batch[cell], 0) / this.paths;
    const shared = Math.min(this.batches.length, plain.batches.length);
    let [total, squares] = [0, 0];
    for (let k = 0; k < shared; k++) {
      const change = (this.batches[k][cell] - plain.batches[k][cell]) / PATHS_A_BATCH;
      total += change;
      squares += change ** 2;
    }
    const change = shared && total / shared;
    const noise = Math.sqrt(Math.max(squares / shared - change ** 2, 0) / (shared - 1));
    const clear = shared >= FEWEST_BATCHES && Math.abs(change) > STANDARD_ERRORS * noise;
    const certain = this.fates[row]?.[team] === value;
    return { value, change, moved: clear ? Math.sign(change) : 0, certain };
  }

  /** On the paths where the team is in the table. @param {Table} table @param {number} team */
  meanPlace({ firstSlot, entering }, team) {
    const teams = this.competition.teams.length;
    const counts = entering.map((_, row) => this.holding[(firstSlot + row) * teams + team]);
    const total = counts.reduce((sum, count) => sum + count);
    return total ? counts.reduce((sum, count, row) => sum + count * row, 0) / total : counts.length;
  }
}
