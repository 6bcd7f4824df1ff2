// The worker answers the page's latest question: soon at first, and then on more and more paths.

import { Forecast, PATHS_A_BATCH } from "./forecast.js";
import { Learner } from "./learner.js";
import { unpackModel } from "./ratings.js";

const PATHS = 20_000;
/** The first answer has at least so many paths, and takes so many milliseconds if it can. */
const [FIRST_PATHS, FIRST_TIME] = [2 * PATHS_A_BATCH, 60];
/** Milliseconds between looks for a newer question. */
const TURN = 25;

/** @type {Promise<{learner: Learner, plain: Forecast}>} */
let loaded;
let latest = 0;

/** Let messages in. A timer would be held back in a tab that is not in view. */
function pause() {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resume) => {
    port1.onmessage = resume;
    port2.postMessage(null);
  });
}

/** @param {Competition} competition @param {Model<Packed>[]} packed */
async function load(competition, packed) {
  const learner = new Learner(competition, await Promise.all(packed.map(unpackModel)));
  return { learner, plain: new Forecast(learner, new Map()) };
}

/** @param {number} asked @param {Picks} picks */
async function answer(asked, picks) {
  const { learner, plain } = await loaded;
  await pause();
  if (asked !== latest) return;
  const forecast = picks.size ? new Forecast(learner, picks) : plain;
  let due = 0;
  while (asked === latest) {
    const until = performance.now() + (due ? TURN : FIRST_TIME);
    while (forecast.paths < PATHS && (forecast.paths < FIRST_PATHS || performance.now() < until)) {
      forecast.playBatch();
    }
    // The first answer does not wait for the paths that tell a change from noise.
    while (due && plain.paths < forecast.paths) plain.playBatch();
    const done = Math.min(forecast.paths, plain.paths) >= PATHS;
    if (done || forecast.paths >= due) {
      postMessage({ ...forecast.report(plain), asked, done });
      due = 4 * forecast.paths;
    }
    if (done) return;
    await pause();
  }
}

addEventListener("message", (/** @type {MessageEvent<Question>} */ { data }) => {
  if ("models" in data) loaded = load(data.competition, data.models);
  else answer((latest = data.asked), data.picks).catch(reportError);
});
