// The what-if page: it keeps the picks, asks the worker what they come to, and shows the answer.

import { resultOf, turnedResult } from "../results.js";
import { addressOf, picksIn } from "./address.js";
import { HAS_BRACKET, bracketOf } from "./bracket.js";
import { byId, element, redraw } from "./dom.js";
import { chancesTable, standingsTables } from "./figures.js";
import { TABLE_FIXTURES, fixtureList, tieFixtures } from "./fixtures.js";
import { noticesOf, summaryOf } from "./status.js";
import { competition, counted, labels, nameOf } from "./words.js";

/** @import { Fixture } from "./fixtures.js" */

const PAGE_OF_FIXTURES = 72;

const state = {
  picks: picksIn(location.hash),
  /** The scores that are being typed. @type {Map<string, string[]>} */
  drafts: new Map(),
  scores: false,
  /** @type {(fixture: Fixture) => boolean} */
  filter: () => true,
  listed: PAGE_OF_FIXTURES,
  view: "",
  /** The teams of the last pick. @type {number[]} */
  marked: [],
  /** Whether the last pick came with the address. */
  fromLink: true,
  asked: 0,
  /** @type {Answer | null} */
  answer: null,
};

// A page opened from a file may not start a worker from another.
const source = new Blob([`(${formbookSimulator})()`], { type: "text/javascript" });
const worker = new Worker(URL.createObjectURL(source));

function allFixtures() {
  return [...TABLE_FIXTURES, ...(state.answer?.ties.flatMap(tieFixtures) ?? [])];
}

function drawFixtures() {
  const fixtures = allFixtures().filter(
    (fixture) => state.filter(fixture) && (state.scores || fixture.takes !== "score"),
  );
  const shown = fixtures.filter(({ takes }, k) => k < state.listed || takes !== "result");
  const nothing = state.answer && !shown.length ? [element("p", {}, "Nothing to pick here.")] : [];
  redraw(byId("fixtures"), [...fixtureList(shown, state), ...nothing]);
  byId("more").hidden = shown.length === fixtures.length;
  byId("clear").setAttribute("aria-disabled", String(!state.picks.size));
}

function drawAnswer() {
  const { answer, view, marked } = state;
  const place = byId(`${view}-figures`);
  if (view === "chances") redraw(place, [chancesTable(answer, marked)]);
  else if (answer && view === "bracket") redraw(place, [bracketOf(answer, marked)]);
  else if (answer) redraw(place, standingsTables(answer, marked));
}

/** Scroll the answer, and never the page, to what the last pick was about. */
function followPick() {
  const panel = byId(state.view);
  const marked = [...panel.querySelectorAll(".marked")];
  const first = state.view === "bracket" ? marked.at(-1) : marked[0];
  const table = first?.closest("table");
  const whole = table && table.offsetHeight <= panel.clientHeight;
  const target = (whole ? table : first)?.getBoundingClientRect();
  if (!target) return;
  const frame = panel.getBoundingClientRect();
  const heading = whole ? 0 : (table?.tHead?.offsetHeight ?? 0);
  if (target.top < frame.top + heading || target.bottom > frame.bottom) {
    panel.scrollTop += target.top - frame.top - (whole ? 0 : (frame.height - target.height) / 2);
  }
  if (!table && (target.left < frame.left || target.right > frame.right)) {
    panel.scrollLeft += target.left - frame.left;
  }
}

function ask() {
  worker.postMessage({ asked: ++state.asked, picks: state.picks });
  history.replaceState(null, "", addressOf(state.picks));
  byId("answer").setAttribute("aria-busy", "true");
  drawFixtures();
}

/** @param {Answer} answer */
function receive(answer) {
  if (answer.asked !== state.asked) return;
  const isFirst = answer.asked !== state.answer?.asked;
  if (isFirst && state.fromLink) {
    const last = [...state.picks.keys()].at(-1);
    const fixtures = [...TABLE_FIXTURES, ...answer.ties.flatMap(tieFixtures)];
    state.marked = fixtures.find(({ id }) => id === last)?.teams ?? [];
  }
  state.answer = answer;
  drawAnswer();
  if (isFirst) {
    drawFixtures();
    redraw(
      byId("notices"),
      noticesOf(answer, state.picks).map((text) => element("p", {}, text)),
    );
    followPick();
  }
  const paths = counted(answer.paths, "simulation");
  byId("summary").textContent = summaryOf(answer);
  byId("paths").textContent = answer.counted ? `${paths}${answer.done ? "" : " so far"}` : "";
  byId("answer").setAttribute("aria-busy", String(!answer.done));
  if (answer.done && answer.asked > 1) byId("announcement").textContent = summaryOf(answer);
}

/** The latest pick comes last. @param {Fixture} fixture @param {Result | null} result */
function pick({ id, teams, turned }, result) {
  state.picks.delete(id);
  if (result) state.picks.set(id, turned ? turnedResult(result) : result);
  Object.assign(state, { marked: teams, fromLink: false });
  ask();
}

/** @param {Element} control */
function fixtureOf(control) {
  const id = control.closest("[data-id]")?.getAttribute("data-id");
  return allFixtures().find((fixture) => fixture.id === id);
}

/** A second press takes a pick back. @param {HTMLButtonElement} button */
function press(button) {
  const fixture = fixtureOf(button);
  if (!fixture) return;
  const undo = button.getAttribute("aria-pressed") === "true";
  // Scores stay with a tie's new winner only while they leave the tie open.
  if (state.answer?.ties.some(({ id, wonOnScores }) => id === fixture.id && wonOnScores)) {
    for (const id of state.picks.keys()) if (withoutGame(id) === fixture.id) state.picks.delete(id);
  }
  state.drafts.clear();
  pick(fixture, undo ? null : { lead: Number(button.value), score: null });
}

/** @param {HTMLInputElement} box */
function type(box) {
  const fixture = fixtureOf(box);
  if (!fixture) return;
  const typed = [...(box.parentElement?.querySelectorAll("input") ?? [])].map(({ value }) => value);
  state.drafts.set(fixture.id, typed);
  const complete = typed.every((text) => /^\d+$/.test(text));
  if (complete) pick(fixture, resultOf([Number(typed[0]), Number(typed[1])]));
  else if (state.picks.get(fixture.id)?.score) pick(fixture, null);
  else drawFixtures();
}

/** @param {Picks} picks */
function replacePicks(picks) {
  Object.assign(state, { picks, drafts: new Map(), fromLink: true });
  ask();
}

function setUpViews() {
  if (!HAS_BRACKET) byId("bracket-tab").remove();
  const tabs = [...byId("views").querySelectorAll("button")];
  /** @param {HTMLButtonElement} chosen */
  const show = (chosen) => {
    for (const tab of tabs) {
      tab.setAttribute("aria-selected", String(tab === chosen));
      tab.tabIndex = tab === chosen ? 0 : -1;
    }
    state.view = chosen.value;
    for (const panel of document.querySelectorAll(".view")) {
      panel.toggleAttribute("hidden", panel.id !== state.view);
    }
    drawAnswer();
    followPick();
  };
  tabs.forEach((tab, k) => {
    tab.addEventListener("click", () => show(tab));
    tab.addEventListener("keydown", ({ key }) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
      const next = step && tabs.at((k + step) % tabs.length);
      if (!next) return;
      show(next);
      next.focus();
    });
  });
  show(tabs.find((tab) => TABLE_FIXTURES.length || tab.value !== "tables") ?? tabs[0]);
}

function setUpFilter() {
  const groups = [...new Set(TABLE_FIXTURES.map(({ group }) => group))].filter(Boolean).sort();
  const teams = [...labels.order].sort((a, b) => nameOf(a).localeCompare(nameOf(b)));
  /** Each makes its filter when it is chosen, so that a row stays once its pick is undone.
   * @type {[string, () => (fixture: Fixture) => boolean][]} */
  const choices = [
    ["Everything to come", () => () => true],
    [
      "Your picks",
      () => {
        const picked = new Set([...state.picks.keys()].map(withoutGame));
        return ({ id }) => picked.has(withoutGame(id));
      },
    ],
  ];
  for (const name of groups) choices.push([name, () => (each) => each.group === name]);
  for (const team of teams) choices.push([nameOf(team), () => (each) => each.teams.includes(team)]);
  const select = /** @type {HTMLSelectElement} */ (byId("filter"));
  select.replaceChildren(...choices.map(([name]) => element("option", {}, name)));
  select.addEventListener("change", () => {
    Object.assign(state, { filter: choices[select.selectedIndex][1](), listed: PAGE_OF_FIXTURES });
    drawFixtures();
  });
}

/** A link opens on the group of its picks, if they are all in one. A reload keeps its place. */
function showLinked() {
  const [arrival] = performance.getEntriesByType("navigation");
  if (arrival instanceof PerformanceNavigationTiming && arrival.type !== "navigate") return;
  const picked = TABLE_FIXTURES.filter(({ id }) => state.picks.has(id));
  const [group, other] = new Set(picked.map(({ group }) => group));
  if (!group || other !== undefined || picked.length < state.picks.size) return;
  const select = /** @type {HTMLSelectElement} */ (byId("filter"));
  select.value = group;
  select.dispatchEvent(new Event("change"));
}

/** @param {string} id */
function withoutGame(id) {
  return id.replace(/\.\d$/, "");
}

async function copyLink() {
  let said = "Link copied.";
  try {
    await navigator.clipboard.writeText(addressOf(state.picks));
  } catch {
    said = "Copy this page’s address: it holds your picks.";
  }
  byId("summary").textContent = byId("announcement").textContent = said;
}

function showMore() {
  const shown = state.listed;
  state.listed += PAGE_OF_FIXTURES;
  drawFixtures();
  const next = byId("fixtures").querySelectorAll(".fixture")[shown];
  next?.querySelector("button")?.focus({ preventScroll: true });
}

function start() {
  const scores = /** @type {HTMLInputElement} */ (byId("scores"));
  state.scores = scores.checked = Boolean([...state.picks.values()].at(-1)?.score);
  worker.addEventListener("message", ({ data }) => receive(data));
  worker.addEventListener("error", () => {
    byId("summary").textContent = "This browser could not run the simulation.";
  });
  worker.postMessage({ competition, models: formbookWhatIf.models });

  byId("what-if").addEventListener("click", ({ target }) => {
    const button = target instanceof Element && target.closest("button[aria-pressed]");
    if (button instanceof HTMLButtonElement) press(button);
  });
  byId("fixtures").addEventListener("input", ({ target }) => {
    if (target instanceof HTMLInputElement) type(target);
  });
  scores.addEventListener("change", () => {
    state.scores = scores.checked;
    drawFixtures();
  });
  byId("more").addEventListener("click", showMore);
  byId("copy").addEventListener("click", copyLink);
  byId("clear").addEventListener("click", () => replacePicks(new Map()));
  addEventListener("hashchange", () => {
    // A link within the page, such as that to the notes, leaves the picks as they are.
    if (document.getElementById(location.hash.slice(1))) {
      history.replaceState(null, "", addressOf(state.picks));
    } else replacePicks(picksIn(location.hash));
  });
  setUpViews();
  setUpFilter();
  if (state.picks.size) showLinked();
  ask();
}

start();
