// Random numbers that depend only on the path and on what they are for. So a match is played with
// the same luck whatever else is picked, and two forecasts differ by little but the picks.

/** Wellons's "lowbias32" hash. @param {number} x */
function mix(x) {
  x = Math.imul(x ^ (x >>> 16), 0x7feb352d);
  x = Math.imul(x ^ (x >>> 15), 0x846ca68b);
  return x ^ (x >>> 16);
}

/** What a run of random numbers is for. */
export const PURPOSE = { form: 0, match: 1, draw: 2, game: 3, cards: 4, lots: 5, shootout: 6 };

export class Luck {
  path = 0;
  state = 0;

  /** Begin the run for one item of a stage.
   * @param {number} purpose @param {number} stage @param {number} item */
  turnTo(purpose, stage, item) {
    this.state = mix(mix(this.path + 1) ^ ((((item << 8) | stage) << 3) | purpose));
  }

  /** Strictly between 0 and 1. */
  uniform() {
    this.state = (this.state + 0x9e3779b9) | 0;
    return ((mix(this.state) >>> 2) + 0.5) / 2 ** 30;
  }

  normal() {
    return Math.sqrt(-2 * Math.log(this.uniform())) * Math.cos(2 * Math.PI * this.uniform());
  }

  /** Fisher and Yates's, in place. @param {number[]} items */
  shuffle(items) {
    for (let k = 1; k < items.length; k++) {
      const other = Math.floor(this.uniform() * (k + 1));
      const item = items[k];
      items[k] = items[other];
      items[other] = item;
    }
    return items;
  }
}
