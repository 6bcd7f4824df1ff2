// A knockout round on one path, as stages/tie_scores.py plays it.

import { Draw } from "./draw.js";
import { PURPOSE } from "./luck.js";
import { shootoutChance } from "./scores.js";

/** @import { Path } from "./path.js" */
/** @import { Ratings } from "./ratings.js" */
/** @import { Scorer } from "./scores.js" */

/** Positive where the first side wins a tie, and zero where it is level.
 * @param {number} margin @param {boolean} awayGoals whether they count
 * @param {number} oursAway @param {number} theirsAway */
export function tieLead(margin, awayGoals, oursAway, theirsAway) {
  return margin || (awayGoals ? oursAway - theirsAway : 0);
}

/** The same number for two teams, either way round. @param {number} a @param {number} b */
export function pairKey(a, b) {
  return Math.min(a, b) * 2 ** 16 + Math.max(a, b);
}

/** The mean rates of a game in a tie, whose first team was drawn on `side`.
 * @param {Ratings} ratings @param {Round} round @param {number} stage
 * @param {{position: number, side: number, teams: Pair}} tie @param {number} game
 * @returns {Pair} */
export function gameRates(ratings, round, stage, { position, side, teams }, game) {
  const [a, b] = teams;
  const hosts = round.ties[position].hosts[game];
  const ground = hosts
    ? Number(hosts.includes(a)) - Number(hosts.includes(b))
    : 1 - 2 * round.hosting[game];
  let ours = ratings.pairing(ground, a, b);
  let theirs = ratings.pairing(-ground, b, a);
  const shifts = ratings.model.shifts[stage]?.values;
  if (shifts) {
    const tie = 2 * (game * round.ties.length + position);
    const first = 2 * ((tie + side) * ratings.teams + a);
    const second = 2 * ((tie + 1 - side) * ratings.teams + b);
    ours += shifts[first] + shifts[second + 1];
    theirs += shifts[second] + shifts[first + 1];
  }
  return [Math.exp(ours), Math.exp(theirs)];
}

export class Knockout {
  /** @param {Round} round @param {number} number @param {Path} path */
  constructor(round, number, path) {
    this.round = round;
    this.number = number;
    this.path = path;
    this.draw = new Draw(round, number, path);
    /** Each tie as it was last played. One that is not `held` was settled by the table, and one
     * that is `open` by luck. */
    this.ties = round.ties.map((_, position) => ({
      position,
      side: 0,
      teams: /** @type {Pair} */ ([0, 0]),
      held: true,
      open: true,
    }));
  }

  /** @param {Ratings} ratings @param {Scorer} scorer */
  play(ratings, scorer) {
    const { round, path, draw } = this;
    draw.make();
    if (!path.possible) return;
    const { sides, seeds } = draw;
    const points = round.ifLevel && round.table !== null && path.standings(round.table).points;
    for (const tie of this.ties) {
      const a = sides[2 * tie.position];
      const b = sides[2 * tie.position + 1];
      const known = path.known.ties[this.number].get(pairKey(a, b));
      const gap = round.seededHost === "higher" ? seeds[a] - seeds[b] : seeds[b] - seeds[a];
      const turned = known?.positions.length ? known.teams[0] === b : round.seededHost && gap > 0;
      tie.side = turned ? 1 : 0;
      tie.teams[tie.side] = a;
      tie.teams[1 - tie.side] = b;
      tie.held = !points || points[a] === points[b];
      let winner = tie.held ? (known?.winner ?? null) : seeds[a] < seeds[b] ? a : b;
      tie.open = winner === null;
      path.luck.turnTo(PURPOSE.game, this.number, tie.position);
      winner ??= tie.teams[this.firstWins(tie, known, ratings, scorer) ? 0 : 1];
      path.slots[round.ties[tie.position].winner] = winner;
      path.slots[round.ties[tie.position].winner + 1] = a + b - winner;
    }
  }

  /** Playing every game of a series changes nobody's chance of winning most of them.
   * @param {Knockout["ties"][number]} tie @param {KnownTie | undefined} known
   * @param {Ratings} ratings @param {Scorer} scorer */
  firstWins(tie, known, ratings, scorer) {
    const { round, path } = this;
    const [a, b] = tie.teams;
    const games = round.hosting.length;
    const awayGoals = round.awayGoals && games === 2;
    // A picked tie has its teams in the order of its id.
    const first = !known || known.teams[0] === a ? 0 : 1;
    let [margin, theirsAway, wins] = [0, 0, 0];
    for (let game = 0; game < games; game++) {
      const won = round.isSeries ? (known?.won[game] ?? null) : null;
      if (won !== null) {
        wins += Number(won === !first);
        continue;
      }
      const rates = gameRates(ratings, round, this.number, tie, game);
      const ours = rates[0] * ratings.edge(ratings.lastPeriod, a, b);
      const theirs = rates[1] * ratings.edge(ratings.lastPeriod, b, a);
      const score = known?.goals[game];
      if (!score) scorer.draw(ours, theirs);
      const scored = score ? score[first] : scorer.home;
      const conceded = score ? score[1 - first] : scorer.away;
      margin = (round.isSeries ? 0 : margin) + scored - conceded;
      if (games === 2 && game === 0) {
        theirsAway = conceded;
        continue;
      }
      let lead = tieLead(margin, awayGoals, scored, theirsAway);
      if (!lead && round.extraTime && !known?.level) {
        const share = path.competition.extraTimeShare;
        scorer.draw(ours * share, theirs * share);
        lead = tieLead(scorer.home - scorer.away, awayGoals, scored + scorer.home, theirsAway);
      }
      wins += Number(
        lead ? lead > 0 : path.luck.uniform() < shootoutChance(scorer.law, ours, theirs),
      );
    }
    return wins > (round.isSeries ? games / 2 : 0);
  }
}
