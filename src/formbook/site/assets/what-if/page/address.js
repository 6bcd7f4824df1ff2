// The picks, as the part of the address after #: `japan_qatar=2-1&qf.iran_japan=a`.

import { resultOf, turnedResult } from "../results.js";
import { competition } from "./words.js";

/** By 1 less the lead. */
const OUTCOMES = ["h", "d", "a"];

/** @param {string} fragment @returns {Picks} */
export function picksIn(fragment) {
  const listed = new Set(competition.matches.map(({ id }) => id));
  const picks = new Map();
  for (const [id, text] of new URLSearchParams(fragment.slice(1))) {
    const score = /^(\d{1,3})-(\d{1,3})$/.exec(text);
    if (!score && !OUTCOMES.includes(text)) continue;
    const lead = 1 - OUTCOMES.indexOf(text);
    const result = score ? resultOf([Number(score[1]), Number(score[2])]) : { lead, score };
    // A single meeting may have moved to the other side's ground since the link was made.
    const turned = id.split("_").reverse().join("_");
    if (!listed.has(id) && listed.has(turned)) picks.set(turned, turnedResult(result));
    else picks.set(id, result);
  }
  return picks;
}

/** @param {Picks} picks */
export function addressOf(picks) {
  const address = new URL(location.href);
  const pairs = [...picks].map(([id, { lead, score }]) => [
    id,
    score?.join("-") ?? OUTCOMES[1 - lead],
  ]);
  address.hash = String(new URLSearchParams(pairs));
  return address.href;
}
