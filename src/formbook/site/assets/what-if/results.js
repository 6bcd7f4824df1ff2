// A result, as both the page and the simulator hold it.

/** @param {Pair} score @returns {Result} */
export function resultOf(score) {
  return { lead: Math.sign(score[0] - score[1]), score };
}

/** The same result, with the sides the other way round. @param {Result} result @returns {Result} */
export function turnedResult({ lead, score }) {
  return { lead: -lead || 0, score: score && [score[1], score[0]] };
}
