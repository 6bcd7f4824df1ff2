// Putting a table's rows in order by a list of steps, as competitions/ranking.py does.

/** A row's `rank` is the number of rivals ahead of it, so rows are level while their ranks are
 * equal, and each step can only split such a set. */
export class Ranking {
  /** @param {Table} table */
  constructor(table) {
    const rows = table.entering.length;
    this.steps = table.steps;
    /** For each row, the first of its group. */
    this.first = new Int32Array(rows);
    const rivals = [];
    for (const { start, stop } of table.groups) {
      this.first.fill(start, start, stop);
      for (let a = start; a < stop; a++) for (let b = a + 1; b < stop; b++) rivals.push(a, b);
    }
    this.rivals = Int32Array.from(rivals);
    /** The pairs that are still level, one after another, up to `levelEnd`. */
    this.level = this.rivals.slice();
    this.levelEnd = 0;
    this.rank = new Int32Array(rows);
    this.onPoints = new Int32Array(rows);
    /** The ranks when the present run of head-to-head steps began. */
    this.miniTable = new Int32Array(rows);
    this.counts = new Int32Array(rows);
  }

  /** Apply the steps, and then lots, until nobody is level.
   * @param {(step: Step) => Float64Array | null} figures by row, or null to pass a step over */
  settle(figures) {
    this.rank.fill(0);
    this.onPoints.fill(0);
    this.level.set(this.rivals);
    this.levelEnd = this.rivals.length;
    let runStart = 0;
    for (let k = 0; this.levelEnd; k++) {
      const step = this.steps[k] ?? { kind: "lots" };
      if (step.kind === "repeat") {
        this.repeat(this.steps.slice(runStart, k), figures, step.pairsOnly);
        continue;
      }
      if (step.kind === "mutual" && this.steps[k - 1]?.kind !== "mutual") {
        this.miniTable.set(this.rank);
        runStart = k;
      }
      this.split(figures(step));
      if (step.kind === "points") this.onPoints.set(this.rank);
    }
  }

  /** For each row, how many are in its level set, itself included, and have their flag set.
   * @param {Int32Array} rank @param {(row: number) => boolean} flag */
  levelSets(rank, flag = () => true) {
    const { counts, first } = this;
    counts.fill(0);
    for (let row = 0; row < rank.length; row++) if (flag(row)) counts[first[row] + rank[row]]++;
    return rank.map((own, row) => counts[first[row] + own]);
  }

  /** Make the figures equal in each level set of which some row is flagged.
   * @param {Float64Array} figures @param {(row: number) => boolean} flag */
  passOver(figures, flag, rank = this.rank) {
    this.levelSets(rank, flag).forEach((flagged, row) => flagged && (figures[row] = 0));
    return figures;
  }

  /** @param {Float64Array} figures @param {Int32Array} rank */
  keepPairs(figures, rank) {
    this.levelSets(rank).forEach((size, row) => size === 2 || (figures[row] = 0));
    return figures;
  }

  /** @param {Step[]} run @param {(step: Step) => Float64Array | null} figures
   * @param {boolean} pairsOnly */
  repeat(run, figures, pairsOnly) {
    for (let before = 0; this.levelEnd && this.levelEnd !== before;) {
      before = this.levelEnd;
      this.miniTable.set(this.rank);
      for (const step of run) {
        const found = figures(step);
        this.split(found && pairsOnly ? this.keepPairs(found, this.miniTable) : found);
      }
    }
  }

  /** @param {Float64Array | null} figures */
  split(figures) {
    if (!figures) return;
    const { level, rank, levelEnd } = this;
    let kept = 0;
    for (let k = 0; k < levelEnd; k += 2) {
      const a = level[k];
      const b = level[k + 1];
      if (figures[a] < figures[b]) rank[a]++;
      else if (figures[a] > figures[b]) rank[b]++;
      else {
        level[kept++] = a;
        level[kept++] = b;
      }
    }
    this.levelEnd = kept;
  }
}
