// What the picks come to, in sentences.

import { figureOf } from "./figures.js";
import { counted, labels, nameOf, percent, versus } from "./words.js";

/** How many picks count, and the chance that they move the most. @param {Answer} answer */
export function summaryOf(answer) {
  const refused = answer.setAside.find(({ why }) => why === "impossible");
  if (refused?.teams) return `That result of ${versus(refused.teams)} is too unlikely to count.`;
  const waiting = answer.setAside.filter(({ why }) => why === "open").length;
  const held = waiting ? ` ${waiting} more will count once the teams are sure to meet.` : "";
  if (!answer.counted) return `This is the forecast, without any picks.${held}`;
  const picks = `${counted(answer.counted, "pick")}.`;
  if (held) return picks + held;

  const columns = [...labels.chances, ...labels.besideTables].filter(({ key }) =>
    key.startsWith("p_"),
  );
  const moves = columns.flatMap(({ key, aim }) =>
    labels.order.flatMap((team) => {
      const figure = figureOf(answer, team, key);
      return figure?.moved ? { ...figure, team, key, aim } : [];
    }),
  );
  const [most] = moves.sort((a, b) => Math.abs(b.change) - Math.abs(a.change));
  if (!most)
    return `${picks} ${answer.done ? "No chance moves much." : "Simulating…"}`;
  const now = most.certain ? (most.value ? "certain" : "none") : percent(most.value);
  const before = percent(labels.teams[most.team].published[most.key] ?? 0);
  const whose = nameOf(most.team).replace(/s?$/, (end) => (end ? "s’" : "’s"));
  return `${picks} ${whose} chance of ${most.aim} goes from ${before} to ${now}.`;
}

/** For the picks of a link that real results have overtaken, or that name no match.
 * @param {Answer} answer @param {Picks} picks */
export function noticesOf({ setAside }, picks) {
  const played = setAside.flatMap(({ id, why, teams, real }) => {
    if (why !== "played" || !teams) return [];
    if (!real) return `${versus(teams)} is no longer to be played.`;
    const result = real.score
      ? `${nameOf(teams[0])} ${real.score.join("–")} ${nameOf(teams[1])}`
      : `${nameOf(teams[real.lead > 0 ? 0 : 1])} beat ${nameOf(teams[real.lead > 0 ? 1 : 0])}`;
    const pick = picks.get(id);
    const exact = !pick?.score || String(pick.score) === String(real.score);
    return `${result}, ${pick?.lead === real.lead && exact ? "as" : "not as"} picked.`;
  });
  const unknown = setAside.filter(({ why }) => why === "unknown").length;
  return [
    played.length &&
      `Real results have replaced ${counted(played.length, "pick")}. ${played.join(" ")}`,
    unknown && `This link has ${counted(unknown, "pick")} of nothing that is listed here.`,
  ].filter((text) => typeof text === "string");
}
