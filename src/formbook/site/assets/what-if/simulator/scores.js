// Drawing a score from two scoring rates, as goals/sampler.py and goals/sport_sampler.py do.

/** @import { Luck } from "./luck.js" */

/** Added to both scores of a table's game that went to overtime. */
export const OVERTIME = 4096;
export const MAX_RATE = 40;
const MAX_GOALS = 250;
const REDRAWS = 2000;

/** The chance of no goal. @param {number} rate @param {number} overdispersion */
export function chanceOfNil(rate, overdispersion) {
  return overdispersion ? (1 + overdispersion * rate) ** (-1 / overdispersion) : Math.exp(-rate);
}

/** P(n + 1) / P(n). @param {number} n @param {number} rate @param {number} overdispersion */
export function ratioToNext(n, rate, overdispersion) {
  return (rate * (1 + overdispersion * n)) / ((1 + overdispersion * rate) * (n + 1));
}

/** The count at which the distribution function passes `u`.
 * @param {number} u @param {number} nil @param {number} rate @param {number} overdispersion */
export function countAt(u, nil, rate, overdispersion) {
  let n = 0;
  for (let chance = nil, total = nil; u >= total && n < MAX_GOALS; n++) {
    chance *= ratioToNext(n, rate, overdispersion);
    total += chance;
  }
  return n;
}

/** The mass that Dixon and Coles move from each of 1-0 and 0-1 to 0-0 and 1-1.
 * @param {number} rho @param {number} p0 @param {number} p1 @param {number} q0 @param {number} q1 */
export function lowScoreShift(rho, p0, p1, q0, q1) {
  return Math.min(Math.max(-rho * p1 * q1, -Math.min(p0 * q0, p1 * q1)), p0 * q1, p1 * q0);
}

/** The first side's chance in a shoot-out, or in overtime.
 * @param {Law} law @param {number} ours @param {number} theirs */
export function shootoutChance(law, ours, theirs) {
  return 1 / (1 + (theirs / ours) ** law.shootoutSlope);
}

/** The mean of the square root of a side's points. @param {Law} law @param {number} rate */
export function rootOfPoints(law, rate) {
  return Math.sqrt(Math.max(rate * law.beforeClose - law.spread / 4, 0.01));
}

/** Each draw leaves its score in `home`, `away` and `overtime`. */
export class Scorer {
  home = 0;
  away = 0;
  overtime = false;

  /** @param {Law} law @param {Luck} luck */
  constructor(law, luck) {
    this.law = law;
    this.luck = luck;
    this.hasClose = law.beforeClose < 1;
  }

  /** @param {number} ours @param {number} theirs */
  draw(ours, theirs) {
    const { law } = this;
    this.overtime = false;
    if (law.firstTo) this.drawSets(ours, theirs);
    else if (law.spread) this.drawPoints(rootOfPoints(law, ours), rootOfPoints(law, theirs));
    else this.drawCounts(this.onTheDay(ours), this.onTheDay(theirs));
    if (this.hasClose) this.playClose();
    if (law.settled && this.home === this.away) this.playOvertime(ours, theirs);
  }

  /** A score whose margin has this sign. One too rare to be drawn is the narrowest.
   * @param {number} lead @param {number} ours @param {number} theirs */
  drawWith(lead, ours, theirs) {
    for (let attempt = 0; attempt < REDRAWS; attempt++) {
      this.draw(ours, theirs);
      if (Math.sign(this.home - this.away) === lead) return;
    }
    const fewer = Math.min(this.home, this.away);
    this.home = fewer + Number(lead > 0);
    this.away = fewer + Number(lead < 0);
  }

  /** @param {number} rate */
  onTheDay(rate) {
    const { multipliers, beforeClose } = this.law;
    let k = 0;
    if (multipliers.length > 1) {
      let u = this.luck.uniform();
      while (k < multipliers.length - 1 && (u -= multipliers[k][1]) > 0) k++;
    }
    return Math.min(rate * beforeClose * multipliers[k][0], MAX_RATE);
  }

  /** @param {number} ours @param {number} theirs */
  drawCounts(ours, theirs) {
    const { rho, overdispersion } = this.law;
    const p0 = chanceOfNil(ours, overdispersion);
    const q0 = chanceOfNil(theirs, overdispersion);
    this.home = countAt(this.luck.uniform(), p0, ours, overdispersion);
    const u = this.luck.uniform();
    this.away = countAt(u, q0, theirs, overdispersion);
    if (rho && this.home < 2 && this.away < 2) {
      const p1 = p0 * ratioToNext(0, ours, overdispersion);
      const moved = lowScoreShift(rho, p0, p1, q0, q0 * ratioToNext(0, theirs, overdispersion));
      this.away = Number(u >= (this.home ? q0 - moved / p1 : q0 + moved / p0));
    }
  }

  /** @param {number} ourRoot @param {number} theirRoot */
  drawPoints(ourRoot, theirRoot) {
    const { spread, correlation } = this.law;
    const deviation = Math.sqrt(spread) / 2;
    const first = this.luck.normal();
    const second = correlation * first + Math.sqrt(1 - correlation ** 2) * this.luck.normal();
    this.home = Math.round(Math.max(ourRoot + deviation * first, 0) ** 2);
    this.away = Math.round(Math.max(theirRoot + deviation * second, 0) ** 2);
  }

  /** @param {number} ours @param {number} theirs */
  drawSets(ours, theirs) {
    const chance = 1 / (1 + (theirs / ours) * Math.exp(this.law.onTheDay * this.luck.normal()));
    this.home = this.away = 0;
    while (Math.max(this.home, this.away) < this.law.firstTo) {
      if (this.luck.uniform() < chance) this.home++;
      else this.away++;
    }
  }

  playClose() {
    const margin = Math.abs(this.home - this.away);
    if (margin !== 1 && margin !== 2) return;
    const u = this.luck.uniform();
    const trailerScores = margin === 1 && u < this.law.equalise;
    if (!trailerScores && u < 1 - this.law.emptyNet[margin - 1]) return;
    if (this.home < this.away === trailerScores) this.home++;
    else this.away++;
  }

  /** @param {number} ours @param {number} theirs */
  playOvertime(ours, theirs) {
    const { law, luck } = this;
    if (luck.uniform() >= law.settled) return;
    const margin = 1 + Math.floor(luck.uniform() * law.overtimeMargin);
    const won = luck.uniform() < shootoutChance(law, ours, theirs);
    this.home += law.overtimeScore + (won ? margin : 0);
    this.away += law.overtimeScore + (won ? 0 : margin);
    this.overtime = true;
  }
}
