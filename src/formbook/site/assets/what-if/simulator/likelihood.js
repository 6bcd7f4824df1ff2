// The chance of a picked result at known scoring rates, which is what the ratings learn from.

import { tieLead } from "./knockout.js";
import {
  MAX_RATE,
  chanceOfNil,
  lowScoreShift,
  ratioToNext,
  rootOfPoints,
  shootoutChance,
} from "./scores.js";

/** @typedef {(home: number, away: number, chance: number) => void} Visitor */

const TAIL = 1e-7;

/** Nodes and weights for a mean over a standard normal: the trapezoid rule, which suits it. */
export const NORMAL_NODES = Array.from({ length: 15 }, (_, k) => {
  const z = 0.75 * (k - 7);
  return [z, (0.75 * Math.exp((-z * z) / 2)) / Math.sqrt(2 * Math.PI)];
});

/** @param {Law} law @param {Result} result @param {number} ours @param {number} theirs */
export function resultChance(law, { lead, score }, ours, theirs) {
  if (law.spread) {
    const chance = outcomesOfPoints(law, ours, theirs)[1 - lead];
    return score && chance ? densityOfPoints(law, score, ours, theirs) : chance;
  }
  let total = 0;
  visitScores(law, ours, theirs, score ? Math.max(...score) : 0, (x, y, chance) => {
    if (score ? x === score[0] && y === score[1] : Math.sign(x - y) === lead) total += chance;
  });
  return total;
}

/** The first team's chance of winning a tie, given each game's rates. As in what_if.py, extra
 * time is that of a single match, and a series' games are all like their mean.
 * @param {Law} law @param {Round} round @param {KnownTie} tie @param {Pair[]} rates
 * @param {number} share of a match's scoring that extra time has */
export function tieChance(law, round, tie, rates, share) {
  /** @param {number} lead @param {Pair} rate */
  const outcome = (lead, rate) => resultChance(law, { lead, score: null }, ...rate);
  /** @param {Pair} rate */
  const ifLevel = ([ours, theirs]) => {
    const shootout = shootoutChance(law, ours, theirs);
    if (!round.extraTime || tie.level) return shootout;
    const later = /** @type {Pair} */ ([ours * share, theirs * share]);
    return outcome(1, later) + outcome(0, later) * shootout;
  };
  /** @param {Pair} rate @param {number} game */
  const single = (rate, game) =>
    tie.goals[game] ? ifLevel(rate) : outcome(1, rate) + outcome(0, rate) * ifLevel(rate);

  if (round.isSeries) {
    const left = rates.flatMap((rate, game) => (tie.won[game] === null ? single(rate, game) : []));
    /** @param {boolean} first */
    const needs = (first) => (rates.length + 1) / 2 - tie.won.filter((won) => won === first).length;
    return seriesChance(left.reduce((a, b) => a + b) / left.length, needs(true), needs(false));
  }
  // Points have too many scores to pair off, so their last leg stands for the tie.
  if (rates.length === 1 || law.spread) return single(rates[rates.length - 1], rates.length - 1);
  const [first, second] = rates.map((rate, game) => likelyScores(law, rate, tie.goals[game]));
  const level = ifLevel(rates[1]);
  let total = 0;
  for (const [a, b, p] of first) {
    for (const [c, d, q] of second) {
      const lead = tieLead(a + c - b - d, round.awayGoals, c, b);
      total += p * q * (lead > 0 ? 1 : lead === 0 ? level : 0);
    }
  }
  return total;
}

/** Of so many more wins before the other side has `theirs`.
 * @param {number} each @param {number} needed @param {number} theirs */
function seriesChance(each, needed, theirs) {
  let total = 0;
  for (let lost = 0, term = each ** needed; lost < theirs; lost++) {
    total += term;
    term *= ((1 - each) * (needed + lost)) / (lost + 1);
  }
  return total;
}

/** @param {Law} law @param {Pair} rates @param {Pair | null} known */
function likelyScores(law, rates, known) {
  if (known) return [[...known, 1]];
  const found = /** @type {number[][]} */ ([]);
  visitScores(law, ...rates, 0, (x, y, chance) => chance > 1e-5 && found.push([x, y, chance]));
  return found;
}

/** Visit every final score, up to `reach` at least. A score may come more than once.
 * @param {Law} law @param {number} ours @param {number} theirs @param {number} reach
 * @param {Visitor} visit */
function visitScores(law, ours, theirs, reach, visit) {
  if (law.firstTo) return visitSets(law, ours, theirs, visit);
  const p = countChances(law, ours, reach);
  const q = countChances(law, theirs, reach);
  const moved = lowScoreShift(law.rho, p[0], p[1], q[0], q[1]);
  const played = law.settled ? withOvertime(law, shootoutChance(law, ours, theirs), visit) : visit;
  const early = law.beforeClose < 1 ? withClose(law, played) : played;
  for (let x = 0; x < p.length; x++) {
    for (let y = 0; y < q.length; y++) {
      early(x, y, p[x] * q[y] + (x > 1 || y > 1 ? 0 : x === y ? moved : -moved));
    }
  }
}

/** @param {Law} law @param {number} mean @param {number} reach */
function countChances({ multipliers, overdispersion, beforeClose }, mean, reach) {
  const chances = [0, 0];
  for (const [multiplier, weight] of multipliers) {
    const rate = Math.min(mean * beforeClose * multiplier, MAX_RATE);
    let chance = weight * chanceOfNil(rate, overdispersion);
    for (let n = 0; n <= Math.max(reach, rate, 1) || chance > TAIL; n++) {
      chances[n] = (chances[n] ?? 0) + chance;
      chance *= ratioToNext(n, rate, overdispersion);
    }
  }
  return chances;
}

/** @param {Law} law @param {Visitor} visit @returns {Visitor} */
function withClose(law, visit) {
  return (x, y, chance) => {
    const margin = Math.abs(x - y);
    const level = margin === 1 ? law.equalise : 0;
    const further = margin === 1 || margin === 2 ? law.emptyNet[margin - 1] : 0;
    visit(x, y, chance * (1 - level - further));
    if (level) visit(Math.max(x, y), Math.max(x, y), chance * level);
    if (further) visit(x + Number(x > y), y + Number(y > x), chance * further);
  };
}

/** @param {Law} law @param {number} won @param {Visitor} visit @returns {Visitor} */
function withOvertime({ settled, overtimeScore, overtimeMargin }, won, visit) {
  return (x, y, chance) => {
    visit(x, y, x === y ? chance * (1 - settled) : chance);
    const each = (chance * settled) / overtimeMargin;
    for (let margin = 1; x === y && margin <= overtimeMargin; margin++) {
      visit(x + overtimeScore + margin, y + overtimeScore, each * won);
      visit(x + overtimeScore, y + overtimeScore + margin, each * (1 - won));
    }
  };
}

/** @param {Law} law @param {number} ours @param {number} theirs @param {Visitor} visit */
function visitSets({ firstTo, onTheDay }, ours, theirs, visit) {
  for (const [z, weight] of NORMAL_NODES) {
    const won = 1 / (1 + (theirs / ours) * Math.exp(onTheDay * z));
    for (let lost = 0, ways = weight; lost < firstTo; lost++) {
      visit(firstTo, lost, ways * won ** firstTo * (1 - won) ** lost);
      visit(lost, firstTo, ways * won ** lost * (1 - won) ** firstTo);
      ways *= (firstTo + lost) / (lost + 1);
    }
  }
}

/** Home win, draw and away win. @param {Law} law @param {number} ours @param {number} theirs */
function outcomesOfPoints(law, ours, theirs) {
  const [x, y] = [rootOfPoints(law, ours), rootOfPoints(law, theirs)];
  const width = Math.sqrt((law.spread * (1 - law.correlation)) / 2);
  const [byTwo, behind, level, ahead] = [-1.5, -0.5, 0.5, 1.5].map((edge) =>
    normalBelow((edge / (x + y) - (x - y)) / width),
  );
  const away = behind - law.equalise * (behind - byTwo);
  const home = 1 - level - law.equalise * (ahead - level);
  const drawn = Math.max(1 - home - away, 0);
  const [more, won] = [drawn * law.settled, shootoutChance(law, ours, theirs)];
  return [home + more * won, drawn - more, away + more * (1 - won)];
}

/** @param {Law} law @param {Pair} score @param {number} ours @param {number} theirs */
function densityOfPoints(law, score, ours, theirs) {
  const [a, b] = score.map((points) => Math.sqrt(points + 0.25));
  const [deviation, own] = [Math.sqrt(law.spread) / 2, 1 - law.correlation ** 2];
  const x = (a - rootOfPoints(law, ours)) / deviation;
  const y = (b - rootOfPoints(law, theirs)) / deviation;
  const height = Math.exp(-(x * x - 2 * law.correlation * x * y + y * y) / (2 * own));
  return height / (2 * Math.PI * Math.sqrt(own) * a * b * law.spread);
}

/** Abramowitz and Stegun 26.2.17, which is within 1e-7. @param {number} z */
function normalBelow(z) {
  const t = 1 / (1 + 0.2316419 * Math.abs(z));
  const terms = [1.330274429, -1.821255978, 1.781477937, -0.356563782, 0.31938153];
  const tail = terms.reduce((sum, term) => (sum + term) * t, 0) * Math.exp((-z * z) / 2);
  return z > 0 ? 1 - tail / Math.sqrt(2 * Math.PI) : tail / Math.sqrt(2 * Math.PI);
}
