// The list of matches and ties to pick from.

import { turnedResult } from "../results.js";
import { element } from "./dom.js";
import { competition, labels, nameOf, percent, versus, who } from "./words.js";

/** One row. Where it is `turned`, its id names the teams the other way round.
 * @typedef {{id: string, teams: Pair, turned: boolean, heading: string, note: string,
 *   group: string, chances: number[], takes: "result" | "winner" | "score"}} Fixture */

/** @type {Fixture[]} */
export const TABLE_FIXTURES = labels.fixtures.map(({ match, ...label }) => {
  const { id, sides } = competition.matches[match];
  return { ...label, id: id ?? "", teams: sides, turned: false, takes: "result" };
});

/** A tie's row, and one for each of its games to come. @param {FixedTie} tie @returns {Fixture[]} */
export function tieFixtures({ id, stage, teams, turned, real, games }) {
  if (real && real.winner !== null) return [];
  const round = /** @type {Round} */ (competition.stages[stage]);
  const noun = round.isSeries ? "Game" : "Leg";
  const common = { heading: round.title, group: "", chances: [] };
  const scores = round.hosting.slice(0, games).flatMap((host, game) => {
    if (real?.goals[game]) return [];
    /** @type {Fixture} */
    const row = {
      ...common,
      id: `${id}.${game + 1}`,
      teams: [teams[host], teams[1 - host]],
      turned: turned !== Boolean(host),
      note: round.hosting.length > 1 ? `${noun} ${game + 1}` : "Before any extra time",
      takes: "score",
    };
    return row;
  });
  const played = (real?.goals ?? []).flatMap((score, game) =>
    score ? `${noun} ${game + 1}: ${score.join("–")}` : [],
  );
  return [{ ...common, id, teams, turned, note: played.join(" · "), takes: "winner" }, ...scores];
}

/** The rows, under their headings.
 * @param {Fixture[]} fixtures
 * @param {{picks: Picks, scores: boolean, drafts: Map<string, string[]>, answer: Answer | null}} state */
export function fixtureList(fixtures, { picks, scores, drafts, answer }) {
  const refused = answer?.setAside.filter(({ why }) => why === "impossible").map(({ id }) => id);
  const settled = answer?.ties.filter((tie) => tie.wonOnScores) ?? [];
  return fixtures.flatMap((fixture, k) => {
    const { id, teams, turned, heading, note, takes } = fixture;
    const own = picks.get(id);
    let pick = own && turned ? turnedResult(own) : own;
    const tie = settled.find((each) => each.id === id);
    if (tie) pick = { lead: tie.winner === teams[0] ? 1 : -1, score: null };
    const typed = drafts.get(id) ?? pick?.score?.map(String) ?? ["", ""];
    const middle =
      takes === "winner"
        ? element("span", { class: "between small" }, "to win")
        : scores
          ? scoreBoxes(teams, typed, pick, refused?.includes(id) ?? false)
          : drawButton(fixture, pick);
    const name = [versus(teams), takes === "result" ? note : heading, takes === "score" && note];
    const continues = heading === fixtures[k - 1]?.heading;
    const repeats = continues && takes === "result" && note === fixtures[k - 1].note;
    const row = element(
      "div",
      {
        class: `fixture ${takes}`,
        role: "group",
        "aria-label": name.filter(Boolean).join(", "),
        "data-id": id,
      },
      note && !repeats && element("span", { class: "note small", "aria-hidden": true }, note),
      sideButton(fixture, 0, pick),
      middle,
      sideButton(fixture, 1, pick),
    );
    return continues ? row : [element("h3", {}, heading), row];
  });
}

/** @param {Fixture} fixture @param {number} side @param {Result | undefined} pick */
function sideButton({ teams, chances, takes }, side, pick) {
  if (takes === "score") return element("span", { class: "choice" }, who(teams[side]));
  const lead = 1 - 2 * side;
  return choice(lead, pick, who(teams[side]), chances[2 * side]);
}

/** A picked score stands in the middle. @param {Fixture} fixture @param {Result | undefined} pick */
function drawButton({ chances }, pick) {
  const text = pick?.score?.join("–");
  if (!labels.hasDraws) return element("span", { class: "between small" }, text ?? "v");
  if (text && pick?.lead) {
    return choice(
      0,
      pick,
      element("b", {}, text, element("span", { class: "unseen" }, ". Draw instead")),
    );
  }
  return choice(0, pick, element("span", {}, text ?? "Draw"), text ? undefined : chances[1]);
}

/** @param {number} lead @param {Result | undefined} pick @param {Node} label @param {number} [chance] */
function choice(lead, pick, label, chance) {
  return element(
    "button",
    { type: "button", class: "choice", value: lead, "aria-pressed": pick?.lead === lead },
    label,
    chance !== undefined && element("small", {}, ` ${percent(chance)}`),
  );
}

/** A draw that was picked without a score shows in the empty boxes.
 * @param {Pair} teams @param {string[]} typed @param {Result | undefined} pick
 * @param {boolean} refused */
function scoreBoxes(teams, typed, pick, refused) {
  const isDraw = pick?.lead === 0 && !pick.score;
  const boxes = teams.map((team, side) =>
    element("input", {
      value: typed[side],
      placeholder: isDraw ? "=" : null,
      inputmode: "numeric",
      maxlength: 3,
      autocomplete: "off",
      "aria-label": `Score of ${nameOf(team)}${isDraw ? ", picked to draw" : ""}`,
      "aria-invalid": refused || !/^\d*$/.test(typed[side]),
    }),
  );
  return element("span", { class: "between" }, ...boxes);
}
