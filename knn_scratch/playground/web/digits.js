// The playground of digits: the pad, what the kit saw, and each model's vote and neighbors.

import { build, count, element, short } from "./dom.js";
import { Pad } from "./pad.js";
import { reasonFor, tallyRows } from "./tally.js";

const MOST_TALLIED = 3;

const DIGITS_HTML = `
  <div class="digits">
    <section class="drawing">
      <canvas class="pad" data-part="pad" tabindex="0" role="application"
        aria-label="A pad to draw one digit on"></canvas>
      <p class="hint">
        <span class="for-pointer">Draw one digit. Right-click clears the pad.</span>
        <span class="for-touch">Draw one digit with a finger.</span>
        <span class="for-keys">Arrows move the pen. Space lowers and lifts it.</span>
      </p>
      <div class="buttons">
        <button type="button" data-part="clear">Clear</button>
        <button type="button" data-part="example">Try a test image</button>
      </div>
    </section>
    <section class="panel seen">
      <div data-part="seen"></div>
      <div><h2>What the kit saw</h2><p data-part="about"></p></div>
    </section>
    <section class="panel model" data-part="plain"></section>
    <section class="panel model" data-part="recipe"></section>
  </div>`;

const MODEL_HTML = `
  <h2 data-part="title"></h2>
  <p class="verdict" aria-live="polite" aria-atomic="true">
    <strong data-part="prediction"></strong> <span data-part="reason"></span>
  </p>
  <div class="votes">
    <table class="tally" aria-label="The tally"><tbody data-part="tally"></tbody></table>
  </div>
  <h3 data-part="nearestTitle"></h3>
  <div class="images" data-part="nearest"></div>
  <p class="summary" data-part="summary"></p>`;

/** Fill `root` with the playground. */
export async function showDigits(root, ask) {
  const preparing = element("label", { class: "loading" }, "Preparing the training images…");
  preparing.append(element("progress"));
  root.replaceChildren(preparing);
  const data = await ask({ ask: "digits" });
  if (!data) return root.replaceChildren();

  const parts = build(root, DIGITS_HTML);
  const panels = [parts.plain, parts.recipe].map((panel, n) => {
    const inside = build(panel, MODEL_HTML);
    inside.title.textContent = data.models[n].title;
    inside.summary.textContent = data.models[n].summary;
    return inside;
  });
  let newest = null;

  /** Ask about a drawing or an example and show the reply, unless a newer one was asked about. */
  async function read(request) {
    newest = request;
    root.dataset.state = "waiting";
    const reply = request && (await ask(request));
    if (request !== newest) return;
    const size = `${data.shape[1]} × ${data.shape[0]} pixels`;
    const subject =
      reply?.label === undefined
        ? `The drawing, centered and redrawn in ${size}.`
        : `Test image ${request.row}, whose true label is ${reply.label}.`;
    parts.about.textContent = `${subject} It is compared with ${count(data.n_train, "training image")} of ${data.name}.`;
    parts.seen.replaceChildren(picture(reply?.seen ?? "", data.shape, "What the kit saw"));
    panels.forEach((panel, n) => {
      showReading(panel, reply?.votes[n], data.shape);
    });
    root.dataset.state = "done";
  }

  const pad = new Pad(parts.pad, (strokes) =>
    read(strokes.length > 0 ? { ask: "drawing", strokes } : null),
  );
  parts.clear.addEventListener("click", () => pad.clear());
  parts.example.hidden = data.n_examples === 0;
  parts.example.addEventListener("click", () => {
    pad.clear();
    read({ ask: "example", row: Math.floor(data.n_examples * Math.random()) });
  });
  await read(null);
}

function showReading(panel, vote, shape) {
  panel.prediction.textContent = vote?.prediction ?? "?";
  panel.reason.textContent = vote ? reasonFor(vote) : "waiting for a drawing";
  const leaders = (vote?.tally ?? [])
    .toSorted((one, other) => other[1] - one[1])
    .slice(0, MOST_TALLIED);
  const entries = leaders.map(([label]) => ({ label, name: label }));
  panel.tally.replaceChildren(...(vote ? tallyRows(vote, entries) : []));

  const isPart = vote && vote.rows.length < vote.weights.length;
  const title = isPart
    ? `The nearest ${vote.rows.length} of ${vote.weights.length}`
    : "Nearest images";
  panel.nearestTitle.textContent = vote ? `${title}, with distances` : "";
  const figures = (vote?.rows ?? []).map((row, n) =>
    element(
      "figure",
      { class: vote.labels[n] === vote.prediction ? "" : "outvoted", title: `Training row ${row}` },
      picture(vote.pictures[n], shape, `Training row ${row}`),
      element("b", {}, vote.labels[n]),
      element("figcaption", {}, short(vote.distances[n])),
    ),
  );
  panel.nearest.replaceChildren(...figures);
}

/** Return a canvas with dark ink on white, from one byte a pixel in base 64. */
function picture(base64, [height, width], description) {
  const canvas = element("canvas", { width, height, role: "img", "aria-label": description });
  const image = new ImageData(width, height);
  [...atob(base64)].forEach((ink, pixel) => {
    const gray = 255 - ink.charCodeAt(0);
    image.data.set([gray, gray, gray, 255], 4 * pixel);
  });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}
