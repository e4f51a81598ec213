// The scene, and the conversation with Python that keeps its answers up to date.
//
// One request is under way at a time, and it is always about the newest scene. So a slow
// connection skips steps of a drag, and never falls behind it.

const REST = 120; // milliseconds without a change, after which the draft is sharpened
const MOST_UNDONE = 100;

export class Board {
  /** `onUpdate` is called when there is something new to draw. */
  constructor(ask, scene, limits, ownScene, onUpdate) {
    Object.assign(this, { ask, scene, limits, ownScene, onUpdate });
    this.answers = {};
    this.history = [];
    this.hover = null;
    // What Python has yet to be asked for, and the bands of the fine grid that have come so far.
    this.wanted = { sample: null, scene: true, vote: false, errors: false, bands: false };
    this.bands = [];
    this.isResting = true;
    this.isSampling = false;
    this.underWay = null;
  }

  /** "waiting" until the newest change is answered, then "draft" until all is sharp: "done". */
  get state() {
    const { wanted, underWay } = this;
    const isWaiting = ["sample", "scene", "vote"].some((ask) => wanted[ask] || underWay === ask);
    if (isWaiting) return "waiting";
    return wanted.errors || wanted.bands || !this.isResting ? "draft" : "done";
  }

  /** Change the points or the settings. A scene is never changed in place. */
  change(changes) {
    this.scene = { ...this.scene, ...changes };
    this.wanted.scene = true;
    this.isResting = false;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.isResting = true;
      this.update();
    }, REST);
    this.update();
  }

  /** Make a change that can be undone. */
  edit(changes) {
    this.remember();
    this.change(changes);
  }

  remember() {
    this.history = [...this.history.slice(1 - MOST_UNDONE), this.scene];
  }

  undo() {
    if (this.history.length > 0) this.replace(this.history.pop());
  }

  /** Show another scene, in a way that can be undone. */
  open(scene) {
    this.remember();
    this.replace(scene);
  }

  replace(scene) {
    // Answers about other classes cannot be drawn, even for a moment.
    if (!this.hasClassesOf(scene)) this.answers = { radii: this.answers.radii };
    this.change(scene);
  }

  hasClassesOf(scene) {
    return JSON.stringify(scene.classes) === JSON.stringify(this.scene.classes);
  }

  /** Ask for a ready-made set, by default the same one with the same seed. */
  sample(request) {
    this.wanted.sample = { name: this.scene.name, seed: this.scene.seed, ...request };
    this.isSampling = true;
    this.update();
  }

  moveStar(query) {
    this.scene = { ...this.scene, query };
    this.hoverAt(null, true);
  }

  /** Show the vote at `place` for now. With null, go back to the star's own place. */
  hoverAt(place, hasMoved = place !== this.hover) {
    if (!hasMoved) return;
    this.hover = place;
    this.wanted.vote = true;
    this.update();
  }

  /** Draw, and send the most urgent request unless one is under way. */
  async update() {
    const step = this.underWay ? null : this.nextStep();
    if (step) this.underWay = step.request.ask;
    const pending = step && this.ask(step.request);
    this.onUpdate();
    if (!step) return;
    const reply = await pending;
    this.underWay = null;
    if (reply) step.receive(reply);
    else this.wanted = {}; // the notice says what went wrong; the next change tries again
    this.isSampling = Boolean(this.wanted.sample);
    this.update();
  }

  /** Return the most urgent request and what to do with its reply, or null if there is none. */
  nextStep() {
    const { wanted } = this;
    const scene = { ...this.scene, query: this.hover ?? this.scene.query };
    const keep = (reply) => {
      if (this.hasClassesOf(scene)) this.answers = { ...this.answers, ...reply };
    };
    if (wanted.sample) {
      const request = { ask: "sample", ...wanted.sample };
      wanted.sample = null;
      return { request, receive: (reply) => this.receiveSample(reply.scene) };
    }
    if (wanted.scene) {
      Object.assign(wanted, { scene: false, vote: false });
      const receive = ({ errors, ...reply }) => {
        Object.assign(wanted, { errors: errors === null, bands: Boolean(reply.regions) });
        this.bands = [];
        keep({
          vote: null,
          regions: null,
          curve: null,
          ...reply,
          ...(wanted.errors ? {} : { errors }),
        });
      };
      return { request: { ask: "scene", scene }, receive };
    }
    if (wanted.vote) {
      wanted.vote = false;
      return { request: { ask: "vote", scene }, receive: keep };
    }
    if (wanted.errors && this.isResting) {
      const receive = (reply) => {
        wanted.errors = false;
        keep(reply);
      };
      return { request: { ask: "errors", scene }, receive };
    }
    if (wanted.bands && this.isResting) {
      const receive = ({ regions }) => {
        this.bands.push(regions.cells);
        wanted.bands = this.bands.length < regions.bands;
        if (!wanted.bands) keep({ regions: { ...regions, cells: this.bands.join("") } });
      };
      return { request: { ask: "band", scene, band: this.bands.length }, receive };
    }
    return null;
  }

  /** Take the new points, and keep the settings unless they were made for a user's own points. */
  receiveSample(sample) {
    const { k, metric, weights, radius, stretch, query, name } = this.scene;
    const inUnits = name === "own" ? {} : { radius, stretch, query };
    this.open({ ...sample, k, metric, weights, ...inUnits });
  }
}
