// The playground of points: the plane, with the controls and the results beside it.

import { Board } from "./board.js";
import { Controls } from "./controls.js";
import { build, element } from "./dom.js";
import { Gestures } from "./gestures.js";
import { INK, looksFor, PLAIN_LOOK, STAR, swatch } from "./looks.js";
import { Plane } from "./plane.js";
import { Results } from "./results.js";

const GRACE = 40; // milliseconds that Python has before a change is drawn without its answer

const POINTS_HTML = `
  <div class="points">
    <div class="stage">
      <form class="choices tools" data-part="tools" role="radiogroup" aria-label="What a click does">
      </form>
      <canvas data-part="plane" tabindex="0" role="application"
        aria-label="The points, and the region that each class wins"></canvas>
      <p class="hint">
        <span class="for-pointer">Pick a shape to add points. Drag to move them.</span>
        <span class="for-touch">Pick a shape, then tap to add it.</span>
        <span class="for-keys">
          Arrows move the star. 1, 2… add a point. Space picks one up, and Delete removes it.
        </span>
        <span data-part="ties" hidden><i class="tie"></i>Tie</span>
        <span data-part="empty" hidden><i class="empty"></i>No neighbors</span>
      </p>
    </div>
    <div class="results" data-part="results"></div>
    <form class="controls" data-part="controls"></form>
  </div>`;

/**
 * Fill `root` with the playground, and return its `Board`, or null if Python refuses the scene.
 * `onScene` is told of each new scene, once it rests.
 * `ownScene`, if any, is offered beside the ready-made sets.
 */
export async function showPoints(root, ask, firstScene, onScene, ownScene = null) {
  const opened = await ask({ ask: "open", scene: firstScene });
  if (!opened) return null;
  const parts = build(root, POINTS_HTML);
  const board = new Board(ask, opened.scene, opened.limits, ownScene, drawSoon);
  const plane = new Plane(parts.plane);
  const controls = new Controls(parts.controls, board);
  const results = new Results(parts.results, (setting) =>
    board.change(board.scene.radius === null ? { k: setting } : { radius: setting }),
  );
  new Gestures(board, plane, () => parts.tools.elements.tool.value);
  // Some browsers submit a form when Enter is pressed in it, which would reload the page.
  root.addEventListener("submit", (event) => event.preventDefault());
  let drawn = {};
  let reported = null;
  let timer = null;
  let frame = null;

  function drawSoon() {
    if (board.state !== "done") root.dataset.state = "waiting";
    // A quick answer is drawn together with the change. Two frames would only delay it.
    if (board.state === "waiting" && board.answers === drawn.answers)
      timer ??= setTimeout(drawNextFrame, GRACE);
    else drawNextFrame();
  }

  function drawNextFrame() {
    frame ??= requestAnimationFrame(draw);
  }

  function draw() {
    clearTimeout(timer);
    timer = frame = null;
    const { scene, answers, wanted } = board;
    root.dataset.state = board.state;
    if (board.isResting && scene !== reported) {
      reported = scene;
      onScene(scene);
    }
    if (scene === drawn.scene && answers === drawn.answers) return;
    if (!drawn.scene || !board.hasClassesOf(drawn.scene)) showTools(parts.tools, scene.classes);
    controls.show();
    if (answers !== drawn.answers) {
      results.showVote(scene, answers.vote);
      results.showErrors(scene, answers.errors, Boolean(wanted.errors));
    }
    drawn = { scene, answers };
    const { hasTies, hasEmpty } = plane.draw(scene, answers);
    parts.ties.hidden = !hasTies;
    parts.empty.hidden = !hasEmpty;
  }

  draw();
  const resizing = new ResizeObserver(() => {
    drawn.answers = null;
    drawSoon();
  });
  for (const canvas of root.querySelectorAll("canvas")) resizing.observe(canvas);
  board.update();
  return board;
}

function showTools(form, classes) {
  const looks = looksFor(classes);
  const tool = (value, description, ...content) => {
    const input = element("input", {
      type: "radio",
      name: "tool",
      value,
      "aria-label": description,
    });
    return element("label", { title: description }, input, ...content);
  };
  const adders = classes.map((name, label) =>
    tool(label, `Add ${name}`, swatch(looks[label]), element("span", {}, name)),
  );
  form.replaceChildren(
    tool("star", "Move the star", swatch({ shape: STAR, color: INK }), "Ask"),
    ...(classes.length > 0 ? adders : [tool(0, "Add a point", swatch(PLAIN_LOOK), "Add")]),
    tool("remove", "Remove a point", "Erase"),
  );
  form.elements.tool.value = "star";
}
