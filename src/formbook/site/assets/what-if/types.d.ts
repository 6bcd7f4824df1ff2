// The data that site/simulator writes, and the messages between the page and its worker.
// Teams, slots, stages and matches go by number. docs/stages.md explains the words.

/** Home and away, or a tie's first team and its second. */
type Pair = [number, number];

interface Competition {
  /** Each team's name in an address. */
  teams: string[];
  /** How many there are. The first are the teams themselves. */
  slots: number;
  stages: (Table | Round)[];
  /** Those of all the tables. */
  matches: Match[];
  events: { key: string; slots: number[] }[];
  /** The stages whose points are projected. */
  divisions: number[];
  marksOvertime: boolean;
  extraTimeShare: number;
}

interface Match {
  /** Null if it is played only on the paths whose tables call for it. */
  id: string | null;
  sides: Pair;
  score: Pair | null;
  /** It is listed both ways round, and its teams' places pick the host. */
  byPlace: boolean;
}

/** Its rows run group by group. */
interface Table {
  kind: "table";
  key: string;
  title: string;
  groups: { name: string; start: number; stop: number }[];
  /** Its places run on from one group to the next. */
  continues: boolean;
  isRanking: boolean;
  /** Of a ranking that compares one place of every group. */
  placeRanked: number | null;
  entering: number[];
  /** The slot of its first place. The others follow. */
  firstSlot: number;
  /** The pot of each entering slot, if the groups are drawn. */
  pots: number[] | null;
  /** Each row's team, once that is known. */
  members: number[] | null;
  /** Its first match, and the one after its last. */
  matches: Pair;
  /** Whether one place hosts another. */
  hosts: boolean[][] | null;
  /** Matches against the places from `surplusFrom` down are not carried. */
  carried: { stage: number; surplusFrom: number | null }[];
  carriesAmong: boolean;
  /** By row: 0 where points are carried whole, 1 where halved upwards, and 2 downwards. */
  halving: number[];
  adjusted: number[] | null;
  /** What a match adds to each figure, at home and away. */
  figures: Record<string, [Weights, Weights]>;
  steps: Step[];
  /** By team: the cards on record, and the mean of the stand-in for the rest. */
  cards: Record<string, { known: number[]; unknown: number[] }>;
  /** The meetings that level teams must have had, before an unfinished table heeds them. */
  meetingsDue: number;
  /** A ranking's slots T1, T2 and so on. */
  best: number[];
  mirror: number | null;
  /** The row that fills each best slot, by the bits of the rows that go through. */
  allocation: Record<number, number[]> | null;
}

type Weights = [
  win: number,
  draw: number,
  loss: number,
  scored: number,
  conceded: number,
  overtimeWin: number,
  overtimeLoss: number,
  closeLoss: number,
  within: number,
];

/** A tiebreak rule. It gives each row a figure, of which more is better. */
type Step =
  | { kind: "points" | "earlierPlace" | "unrounded" | "lots" }
  | { kind: "sum" | "inGroup" | "opponents" | "cards"; figure: string }
  | { kind: "mutual"; figure: string; pairsOnly: boolean }
  | { kind: "repeat"; pairsOnly: boolean }
  | { kind: "lists"; lists: (number | null)[][] }
  | { kind: "pairing"; ahead: number[] | null }
  | { kind: "shootout"; ifAlone: boolean; matches: { match: number; winner: number | null }[] };

interface Round {
  kind: "round";
  key: string;
  title: string;
  /** Whether it leads to the title. */
  onRoad: boolean;
  /** The slots that sides are drawn from. A side that is fixed has a pot of one. */
  pots: number[][];
  ties: Tie[];
  /** The side that is named first in each game. */
  hosting: number[];
  isSeries: boolean;
  extraTime: boolean;
  awayGoals: boolean;
  /** The seed that is named first, where seeding picks the host. */
  seededHost: "higher" | "lower" | null;
  reseed: boolean;
  apart: boolean;
  ifLevel: boolean;
  /** The stage that seeds it, and each of that stage's slots with its place. */
  table: number | null;
  seeds: Pair[];
  tiers: number[][];
  real: KnownTie[];
}

interface Tie {
  pots: Pair;
  sides: Pair;
  /** A slot. The loser's is the next. */
  winner: number;
  date: string | null;
  /** For each game, the teams that would be at home. Null is the side named first. */
  hosts: (number[] | null)[];
}

/** What is known, or picked, of the tie between two teams. */
interface KnownTie {
  teams: Pair;
  /** Which of the round's ties it may be. */
  positions: number[];
  goals: (Pair | null)[];
  /** Whether the first team won each game of a series. */
  won: (boolean | null)[];
  winner: number | null;
  /** All was played but the shoot-out. */
  level: boolean;
}

/** A score's distribution, as in goals/scores.py and goals/sport_scores.py. */
interface Law {
  /** Each multiplier of a rate, with its chance. */
  multipliers: Pair[];
  overdispersion: number;
  rho: number;
  shootoutSlope: number;
  spread: number;
  correlation: number;
  beforeClose: number;
  equalise: number;
  /** For a side that is one behind, and two. */
  emptyNet: Pair;
  settled: number;
  overtimeScore: number;
  overtimeMargin: number;
  firstTo: number;
  onTheDay: number;
}

interface Packed {
  shape: number[];
  step: number;
  bytes: string;
}

interface Model<Numbers = { shape: number[]; values: Float64Array }> {
  weight: number;
  law: Law;
  /** The mean log rates of the tables' matches, as (matches, 2). */
  rates: Numbers;
  /** The period of the errors in which each of them is played. Knockouts are in the last. */
  periods: number[];
  /** As (periods, attacks and then defences, sources), on standard normal sources. */
  errors: Numbers;
  /** Log rates as (neutral, at home or away; team; opponent). */
  pairings: Numbers;
  /** By stage, as (game, tie, side, team, 2): on a team's own log rate, and on its opponent's. */
  shifts: (Numbers | null)[];
}

/** The sign of the first side's margin, and perhaps the score. */
interface Result {
  lead: number;
  score: Pair | null;
}

/** Results by the id of a match, of a tie or of a tie's game, in the order of picking. */
type Picks = Map<string, Result>;

/** A pick that does not count, and why. One that was `played` has the real result. */
interface SetAside {
  id: string;
  why: "played" | "unknown" | "open" | "impossible";
  teams: Pair | null;
  real: Result | null;
}

/** A tie whose teams are certain. */
interface FixedTie extends KnownTie {
  id: string;
  stage: number;
  /** The side on which its first team was drawn. */
  side: number;
  /** Its id names the teams the other way round. */
  turned: boolean;
  real: KnownTie | null;
  /** How many of its games have been played, or are sure to be. */
  games: number;
  wonOnScores: boolean;
}

interface StandingRow {
  team: number;
  played: number;
  points: number;
  /** Null if a pick without a score leaves it open. */
  difference: number | null;
}

/** A figure for one team: a chance, or projected points. */
interface Estimate {
  value: number;
  /** 1 or -1 where the picks have moved it by more than noise. */
  moved: number;
  change: number;
  certain: boolean;
}

interface Answer {
  /** The number of the question. */
  asked: number;
  paths: number;
  done: boolean;
  counted: number;
  setAside: SetAside[];
  ties: FixedTie[];
  /** By stage, the rows in order. Null while its teams are open. */
  tables: (StandingRow[] | null)[];
  /** By event, and `expected_points`, for each team. */
  estimates: Record<string, Estimate[]>;
  /** Each team's chance of each slot, as (slots, teams). */
  holding: Float32Array;
  /** The team that is sure to hold a slot of a knockout round. */
  holders: Map<number, number>;
}

type Question =
  { competition: Competition; models: Model<Packed>[] } | { asked: number; picks: Picks };

interface Column {
  key: string;
  title: string;
  short: string;
  classes: string;
  /** What follows "a chance of". */
  aim: string;
}

/** What the page shows besides the simulator's answers. */
interface Labels {
  /** By number. `published` has the forecast's figures, and `proved` the keys of certain ones. */
  teams: {
    name: string;
    flag: string | null;
    published: Record<string, number | null>;
    proved: string[];
  }[];
  /** The teams as the forecast lists them. */
  order: number[];
  /** The tables' matches to come, as they are listed. */
  fixtures: { match: number; heading: string; note: string; group: string; chances: number[] }[];
  /** By stage, the title of each of its groups. */
  groups: string[][];
  chances: Column[];
  besideTables: Column[];
  hasDraws: boolean;
  difference: string;
  /** The heading of a table's points, short and in full. */
  points: string[];
}

declare const formbookWhatIf: { competition: Competition; models: Model<Packed>[]; labels: Labels };

/** Its body is the worker's script. */
declare function formbookSimulator(): void;
