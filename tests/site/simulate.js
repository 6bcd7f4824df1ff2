// Runs the what-if page's simulator under Node. It reads a list of cases, and prints their answers.

import { Forecast } from "../../src/formbook/site/assets/what-if/simulator/forecast.js";
import { Learner } from "../../src/formbook/site/assets/what-if/simulator/learner.js";
import { Known } from "../../src/formbook/site/assets/what-if/simulator/picks.js";
import { unpackModel } from "../../src/formbook/site/assets/what-if/simulator/ratings.js";
import { tablesOf } from "../../src/formbook/site/assets/what-if/simulator/tables.js";

async function solve({ competition, models, scenarios, paths, compare }) {
  const picked = scenarios.map((picks) => new Map(Object.entries(picks)));
  if (!models) {
    return picked.map((picks) => tablesOf(competition, new Known(competition, picks), () => 0));
  }
  const learner = new Learner(competition, await Promise.all(models.map(unpackModel)));
  const played = (picks, count) => {
    const forecast = new Forecast(learner, picks);
    while (forecast.paths < count) forecast.playBatch();
    return forecast;
  };
  const plain = played(new Map(), compare ? paths : 0);
  return picked.map((picks) => {
    const forecast = played(picks, paths);
    const logChances = forecast.scenario.ratings.map((ratings) => ratings.logChance);
    return { ...forecast.report(plain), holding: null, logChances };
  });
}

const cases = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
Promise.all(cases.map(solve)).then((answers) => console.log(JSON.stringify(answers)));
