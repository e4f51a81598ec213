// The panels beside the plane: the vote, the nearest points, and the errors.

import { Chart, writeError } from "./chart.js";
import { build, count, element, percent, short, sum } from "./dom.js";
import { looksFor, swatch } from "./looks.js";
import { reasonFor, tallyRows } from "./tally.js";

const MOST_LISTED = 5;

const RESULTS_HTML = `
  <section class="panel vote">
    <h2 data-part="where"></h2>
    <p class="verdict" aria-live="polite" aria-atomic="true">
      <strong data-part="prediction"></strong> <span data-part="reason"></span>
    </p>
    <table class="tally" aria-label="The tally"><tbody data-part="tally"></tbody></table>
    <table class="nearest">
      <thead><tr>
        <th>Row</th><th data-part="kind"></th><th>Distance</th><th>Weight</th>
      </tr></thead>
      <tbody data-part="nearest"></tbody>
      <tfoot><tr><td colspan="4" data-part="more"></td></tr></tfoot>
    </table>
  </section>
  <section class="panel errors" data-part="errors">
    <h2 data-part="errorsTitle"></h2>
    <canvas data-part="chart" role="img" aria-label="A chart of the two errors below"></canvas>
    <p class="legend">
      <span><i class="dashed"></i>Training</span> <b data-part="training"></b>
      <span><i class="solid"></i>Leave-one-out</span> <b data-part="leftOut"></b>
      <span><i class="ring"></i><span data-part="bestAt"></span></span> <b data-part="best"></b>
    </p>
  </section>`;

export class Results {
  /** A click on the chart calls `onSetting` with a k or a radius. */
  constructor(root, onSetting) {
    this.parts = build(root, RESULTS_HTML);
    this.chart = new Chart(this.parts.chart);
    this.parts.chart.addEventListener("click", (event) => {
      const setting = this.chart.settingAt(event);
      if (setting !== undefined) onSetting(setting);
    });
  }

  showVote(scene, vote) {
    const { parts } = this;
    const isRegression = scene.classes.length === 0;
    const [x, y] = (vote?.query ?? scene.query).map((at) => short(at, 4).replaceAll(",", ""));
    parts.where.textContent = isRegression ? `The mean at ${x}` : `The vote at (${x}, ${y})`;
    parts.kind.textContent = isRegression ? "Target" : "Label";
    const looks = looksFor(scene.classes);
    const named = (label) => [swatch(looks[label]), scene.classes[label]];

    if (!vote || vote.prediction === null) {
      parts.prediction.textContent = "None";
      parts.reason.textContent = vote ? "no point is within the radius" : "add a point";
    } else if (isRegression) {
      parts.prediction.textContent = short(vote.prediction, 4);
      parts.reason.textContent = `from ${count(vote.rows.length, "neighbor")}`;
    } else {
      parts.prediction.replaceChildren(...named(vote.prediction));
      parts.reason.textContent = reasonFor(vote);
    }

    const present = scene.classes
      .map((name, label) => ({ name, label, look: looks[label] }))
      .filter(({ label }) => scene.labels.includes(label));
    parts.tally.replaceChildren(...(vote ? tallyRows(vote, present) : []));

    const nFound = vote?.rows.length ?? 0;
    parts.more.textContent = nFound > MOST_LISTED ? `and ${nFound - MOST_LISTED} more` : "\u00a0";
    // Blank rows keep the table at one height, so that the chart below it does not jump.
    const listed = Array.from({ length: MOST_LISTED }, (_, n) => {
      if (n >= nFound) return [["\u00a0"], [], [], []];
      return [
        [String(vote.rows[n])],
        isRegression ? [short(vote.places[n][1], 4)] : named(vote.labels[n]),
        [short(vote.distances[n])],
        [percent(vote.weights[n] / sum(vote.weights))],
      ];
    });
    parts.nearest.replaceChildren(
      ...listed.map((cells) =>
        element("tr", {}, ...cells.map((cell) => element("td", {}, ...cell))),
      ),
    );
  }

  /** If `areStale`, the errors are those of an earlier scene, and new ones are on their way. */
  showErrors(scene, errors, areStale) {
    const { parts } = this;
    const areShares = scene.classes.length > 0;
    const name = scene.radius === null ? "k" : "radius";
    const chosen = scene.radius ?? Math.min(scene.k, scene.points.length);
    parts.errors.classList.toggle("stale", areStale);
    parts.errorsTitle.textContent = `${areShares ? "Error" : "RMS error"} against ${name}`;
    this.chart.draw(errors, chosen, areShares);
    const position = errors?.settings.indexOf(chosen);
    const best = errors?.settings[errors.best];
    parts.training.textContent = writeError(errors?.training[position], areShares);
    parts.leftOut.textContent = writeError(errors?.leave_one_out[position], areShares);
    parts.bestAt.textContent =
      best === undefined ? "Lowest" : `Lowest, at ${name} = ${short(best)}`;
    parts.best.textContent = writeError(errors?.leave_one_out[errors.best], areShares);
  }
}
