// The form that chooses the points and the settings of k-NN.

import { build, short } from "./dom.js";

const STEPS_PER_DECADE = 20; // of the stretch slider, which is logarithmic
const USUAL_STRETCH_STEPS = 26; // to either side of 1: from 0.05 to 20

const CONTROLS_HTML = `
  <section class="panel neighbors">
    <h2>Neighbors</h2>
    <div class="choices" role="radiogroup" aria-label="Which points are neighbors">
      <label><input type="radio" name="rule" value="k">The k nearest</label>
      <label><input type="radio" name="rule" value="radius">In a radius</label>
    </div>
    <label class="slider" data-part="kRow">
      <span>k = <b data-part="kShown"></b></span><input type="range" name="k" min="1">
    </label>
    <label class="slider" data-part="radiusRow">
      <span>Radius <b data-part="radiusShown"></b></span><input type="range" name="radius">
    </label>
    <div class="choices" role="radiogroup" aria-label="Metric" data-part="metricRow">
      <label><input type="radio" name="metric" value="euclidean">Euclidean</label>
      <label><input type="radio" name="metric" value="manhattan">Manhattan</label>
      <label><input type="radio" name="metric" value="chebyshev">Chebyshev</label>
    </div>
    <div class="choices" role="radiogroup" aria-label="Weights">
      <label><input type="radio" name="weights" value="uniform">Equal weights</label>
      <label><input type="radio" name="weights" value="distance">1 / distance</label>
    </div>
  </section>
  <section class="panel scaling" data-part="scaling">
    <h2>Scaling</h2>
    <label class="slider">
      <span>Stretch the y axis <b data-part="stretchShown"></b></span><input type="range" name="stretch">
    </label>
    <div class="buttons">
      <button type="button" name="unstretch">No stretch</button>
      <button type="button" name="equalize" title="Give both features the same standard deviation">
        Equal spreads
      </button>
    </div>
  </section>
  <section class="panel sets">
    <h2>Points</h2>
    <select name="set" aria-label="Set of points">
      <option value="own" data-part="own">Your points</option>
      <optgroup label="Classification">
        <option value="blobs">Blobs</option>
        <option value="moons">Moons</option>
        <option value="rings">Rings</option>
        <option value="noisy">Noisy labels</option>
      </optgroup>
      <optgroup label="Regression">
        <option value="wave">Wave (regression)</option>
        <option value="step">Step (regression)</option>
        <option value="line">Line (regression)</option>
      </optgroup>
    </select>
    <label class="slider" data-part="pointsRow">
      <span>Points <b data-part="pointsShown"></b></span>
      <input type="range" name="points" min="10" max="200" step="5">
    </label>
    <label class="slider" data-part="classesRow">
      <span>Classes <b data-part="classesShown"></b></span>
      <input type="range" name="classes" min="2" max="5">
    </label>
    <div class="buttons">
      <button type="button" name="resample">New sample</button>
      <button type="button" name="clear">Clear</button>
      <button type="button" name="undo">Undo</button>
    </div>
  </section>`;

export class Controls {
  /** `board` is the `Board` of points.js, which these controls change. */
  constructor(form, board) {
    this.board = board;
    this.parts = build(form, CONTROLS_HTML);
    this.inputs = form.elements;
    this.parts.own.hidden = !board.ownScene;

    const sample = (changes) => {
      const { points, classes } = this.inputs;
      board.sample({
        n_points: Number(points.value),
        n_classes: Number(classes.value),
        ...changes,
      });
    };
    const onInput = {
      rule: (rule) => board.change({ radius: rule === "k" ? null : this.radiusLikeTheBall() }),
      k: (k) => board.change({ k: Number(k) }),
      radius: (step) => board.change({ radius: board.answers.radii[step] }),
      metric: (metric) => board.change({ metric }),
      weights: (weights) => board.change({ weights }),
      stretch: (step) =>
        board.change({ stretch: Number((10 ** (step / STEPS_PER_DECADE)).toPrecision(2)) }),
      set: (name) =>
        name === "own" ? board.open(board.ownScene) : sample({ name, n_classes: null }),
      points: () => sample({}),
      classes: () => sample({}),
    };
    const onClick = {
      unstretch: () => board.change({ stretch: 1 }),
      equalize: () => board.change({ stretch: board.answers.equalizing }),
      resample: () => sample({ seed: Math.floor(1e6 * Math.random()) }),
      clear: () => board.edit({ points: [], labels: [] }),
      undo: () => board.undo(),
    };
    form.addEventListener("input", ({ target }) => onInput[target.name](target.value));
    form.addEventListener("click", ({ target }) => onClick[target.name]?.());
  }

  /** Return the radius that changes the picture least when it takes the place of k. */
  radiusLikeTheBall() {
    const { radii, vote } = this.board.answers;
    return radii[this.stepOfRadius(vote?.reach ?? radii[radii.length / 4])];
  }

  stepOfRadius(radius) {
    const { radii } = this.board.answers;
    return Math.min(radii.filter((each) => each < radius).length, radii.length - 1);
  }

  /** Make every control show the board's scene. */
  show() {
    const { inputs, parts } = this;
    const { scene, answers, limits, history, isSampling } = this.board;
    const isRegression = scene.classes.length === 0;
    const isOwn = scene.name === "own";
    const slide = (name, value, text, range = {}) => {
      Object.assign(inputs[name], range, { value });
      if (parts[`${name}Shown`].textContent === text) return;
      inputs[name].setAttribute("aria-valuetext", text);
      parts[`${name}Shown`].textContent = text;
    };

    inputs.rule.value = scene.radius === null ? "k" : "radius";
    inputs.metric.value = scene.metric;
    inputs.weights.value = scene.weights;
    const mostK = Math.min(limits.k, scene.points.length) || limits.k;
    slide("k", scene.k, String(Math.min(scene.k, mostK)), { max: mostK });
    if (scene.radius !== null && answers.radii) {
      const range = { max: answers.radii.length - 1 };
      slide("radius", this.stepOfRadius(scene.radius), short(scene.radius), range);
    }
    // Features on very different scales need a wider range, which goes past their equal spreads.
    const stepOf = (stretch) => Math.round(STEPS_PER_DECADE * Math.log10(stretch));
    const [step, equal] = [stepOf(scene.stretch), stepOf(answers.equalizing ?? 1)];
    slide("stretch", step, `× ${short(scene.stretch)}`, {
      min: Math.min(-USUAL_STRETCH_STEPS, step, equal - STEPS_PER_DECADE),
      max: Math.max(USUAL_STRETCH_STEPS, step, equal + STEPS_PER_DECADE),
    });
    if (!isSampling) {
      const nClasses = new Set(scene.labels).size;
      inputs.set.value = scene.name;
      // After Clear these sliders stay where they were, and so still give the next sample's size.
      for (const [name, value] of Object.entries({
        points: scene.points.length,
        classes: nClasses,
      })) {
        slide(name, value < inputs[name].min ? inputs[name].value : value, String(value));
      }
    }

    parts.kRow.hidden = scene.radius !== null;
    parts.radiusRow.hidden = scene.radius === null;
    // With one feature, all the metrics agree and scaling changes nothing.
    parts.metricRow.hidden = parts.scaling.hidden = isRegression;
    parts.pointsRow.hidden = inputs.resample.hidden = isOwn;
    parts.classesRow.hidden = isOwn || isRegression;
    inputs.equalize.disabled = !answers.equalizing;
    inputs.undo.disabled = history.length === 0;
  }
}
