// A model's belief about the teams: what picks teach it, as in posterior.py, and draws from it.

import { NORMAL_NODES } from "./likelihood.js";

/** @import { Luck } from "./luck.js" */

const LEAST_CHANCE = 1e-9;

const PLANE_NODES = NORMAL_NODES.flatMap(([u, a]) =>
  NORMAL_NODES.map(([v, b]) => ({ u, v, weight: a * b })),
).filter(({ u, v }) => Math.hypot(u, v) < 5.4);

/** @param {Model<Packed>} model @returns {Promise<Model>} */
export async function unpackModel(model) {
  /** @param {Packed} packed */
  async function unpack({ shape, step, bytes }) {
    const text = atob(bytes);
    const zipped = new Uint8Array(text.length).map((_, k) => text.charCodeAt(k));
    const stream = new DecompressionStream("deflate");
    const writer = stream.writable.getWriter();
    writer.write(zipped);
    writer.close();
    const steps = new Int16Array(await new Response(stream.readable).arrayBuffer());
    return { shape, values: new Float64Array(steps).map((count) => count * step) };
  }
  const [rates, errors, pairings] = await Promise.all(
    [model.rates, model.errors, model.pairings].map(unpack),
  );
  const shifts = await Promise.all(model.shifts.map((shift) => shift && unpack(shift)));
  return { ...model, rates, errors, pairings, shifts };
}

/** The errors of the ratings are `bias + factor z`, for standard normal z. `form` has the
 * multipliers of one draw of them: on the goals that each team scores, and then lets in. */
export class Ratings {
  /** @param {Model} model */
  constructor(model) {
    const [periods, rows, sources] = model.errors.shape;
    this.model = model;
    this.teams = rows / 2;
    this.lastPeriod = periods - 1;
    this.sources = sources;
    this.factor = model.errors.values.slice();
    this.bias = new Float64Array(periods * rows);
    this.drawn = new Float64Array(periods * rows);
    this.form = new Float64Array(periods * rows).fill(1);
    this.matchRates = model.rates.values.map(Math.exp);
    /** Of all that it has observed. */
    this.logChance = 0;
  }

  copy() {
    const copy = new Ratings(this.model);
    copy.factor.set(this.factor);
    copy.bias.set(this.bias);
    copy.logChance = this.logChance;
    return copy;
  }

  /** Take the normal with the posterior's mean and covariance, unless the result is impossible.
   * @param {Pair} sides @param {number} period
   * @param {(ours: number, theirs: number) => number} chance of the result, given the multipliers
   *   of the two sides' mean rates */
  observe([a, b], period, chance) {
    const first = 2 * this.teams * period;
    const [ours, theirs] = [this.error(first, a, b), this.error(first, b, a)];
    // The two log rates depend on z only through two standard normals, u and v.
    const uu = normalise(ours.loading);
    const uv = dot(ours.loading, theirs.loading);
    theirs.loading.forEach((value, k) => (theirs.loading[k] = value - uv * ours.loading[k]));
    const vv = normalise(theirs.loading);

    const masses = PLANE_NODES.map(
      ({ u, v, weight }) =>
        weight * chance(Math.exp(ours.bias + uu * u), Math.exp(theirs.bias + uv * u + vv * v)),
    );
    const total = masses.reduce((sum, mass) => sum + mass);
    if (!(total >= LEAST_CHANCE)) return false;
    /** @param {(node: {u: number, v: number}) => number} value */
    const mean = (value) =>
      masses.reduce((sum, m, k) => sum + m * value(PLANE_NODES[k]), 0) / total;
    const [centreU, centreV] = [mean(({ u }) => u), mean(({ v }) => v)];
    const spreadU = Math.sqrt(mean(({ u }) => (u - centreU) ** 2));
    const shared = mean(({ u, v }) => (u - centreU) * (v - centreV)) / (spreadU || 1);
    const spreadV = Math.sqrt(Math.max(mean(({ v }) => (v - centreV) ** 2) - shared ** 2, 0));

    this.update(ours.loading, theirs.loading, [centreU, centreV], [spreadU, shared, spreadV]);
    this.logChance += Math.log(total);
    return true;
  }

  /** Give u and v a new mean, and a new Cholesky factor.
   * @param {Float64Array} u @param {Float64Array} v @param {Pair} centre @param {number[]} spread */
  update(u, v, [centreU, centreV], [spreadU, shared, spreadV]) {
    const { factor, bias, sources } = this;
    for (let row = 0, start = 0; row < bias.length; row++, start += sources) {
      let alongU = 0;
      let alongV = 0;
      for (let k = 0; k < sources; k++) {
        alongU += factor[start + k] * u[k];
        alongV += factor[start + k] * v[k];
      }
      bias[row] += alongU * centreU + alongV * centreV;
      const byU = alongU * (spreadU - 1) + alongV * shared;
      const byV = alongV * (spreadV - 1);
      for (let k = 0; k < sources; k++) factor[start + k] += byU * u[k] + byV * v[k];
    }
  }

  /** @param {Luck} luck */
  drawErrors(luck) {
    const sources = new Float64Array(this.sources).map(() => luck.normal());
    for (let row = 0; row < this.drawn.length; row++) this.drawn[row] = dot(this.row(row), sources);
  }

  /** Take the drawn errors, or with -1 their mirror image. @param {number} sign */
  takeForm(sign) {
    for (let row = 0; row < this.form.length; row++) {
      const error = this.bias[row] + sign * this.drawn[row];
      this.form[row] = Math.exp(row % (2 * this.teams) < this.teams ? error : -error);
    }
  }

  /** The multiplier of one team's rate against another.
   * @param {number} period @param {number} team @param {number} opponent */
  edge(period, team, opponent) {
    const first = 2 * this.teams * period;
    return this.form[first + team] * this.form[first + this.teams + opponent];
  }

  /** The mean log rate outside the tables' fixtures.
   * @param {number} ground 1 at home, -1 away or 0 @param {number} team @param {number} opponent */
  pairing(ground, team, opponent) {
    const table = ground < 0 ? 2 : ground;
    return this.model.pairings.values[(table * this.teams + team) * this.teams + opponent];
  }

  /** @param {number} row */
  row(row) {
    return this.factor.subarray(row * this.sources, (row + 1) * this.sources);
  }

  /** Of one team's log rate against another.
   * @param {number} first @param {number} team @param {number} opponent */
  error(first, team, opponent) {
    const [attack, defence] = [first + team, first + this.teams + opponent];
    const against = this.row(defence);
    const loading = this.row(attack).map((value, k) => value - against[k]);
    return { bias: this.bias[attack] - this.bias[defence], loading };
  }
}

/** @param {Float64Array} a @param {Float64Array} b */
function dot(a, b) {
  let total = 0;
  for (let k = 0; k < a.length; k++) total += a[k] * b[k];
  return total;
}

/** Scale to length 1, or to 0 if it has none, and return the length. @param {Float64Array} vector */
function normalise(vector) {
  const length = Math.sqrt(dot(vector, vector));
  vector.forEach((value, k) => (vector[k] = length > 1e-7 ? value / length : 0));
  return length;
}
