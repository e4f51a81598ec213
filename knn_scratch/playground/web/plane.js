// Draw a scene: its axes, regions or curve, points, and the vote at the star.

import { clamp, freshContext, short, ticks, typeSize } from "./dom.js";
import { drawShape, INK, looksFor, PLAIN_LOOK, STAR } from "./looks.js";
import { paintRegions } from "./regions.js";

const AXIS_ROOM = 2.7; // on the left and below, in units of the type size
const CURVE_COLOR = "#cc3311";

export class Plane {
  constructor(canvas) {
    this.canvas = canvas;
    // The regions take longest to paint, and stay the same while only the star moves.
    this.backdrop = document.createElement("canvas");
    this.painted = {};
  }

  /** Draw `scene` with Python's latest `answers`. Return which special regions it has. */
  draw(scene, answers) {
    this.scene = scene;
    this.em = typeSize(this.canvas);
    this.left = Math.round(AXIS_ROOM * this.em);
    this.size = this.canvas.clientWidth - this.left - 1;
    if (!(this.size > 0)) return {}; // it is hidden
    const context = freshContext(this.canvas);
    context.save();
    this.drawAxes(context);
    context.beginPath();
    context.rect(this.left, 0, this.size, this.size);
    context.clip();
    const special = answers.regions ? this.drawRegions(context, answers.regions) : {};
    if (answers.vote) this.drawNeighborhood(context, answers.vote);
    this.drawPoints(context, answers.vote);
    if (answers.curve) this.drawCurve(context, answers.curve);
    this.drawStar(context, answers.vote);
    Object.assign(context, { strokeStyle: INK, lineWidth: 2 });
    context.strokeRect(this.left, 0, this.size, this.size);
    context.restore();
    return special;
  }

  toScreen([x, y]) {
    const [[left, bottom], [right, top]] = this.scene.corners;
    return [
      this.left + (this.size * (x - left)) / (right - left),
      (this.size * (top - y)) / (top - bottom),
    ];
  }

  /** Return the place in view that is closest to a pixel, with no more digits than matter. */
  fromScreen([x, y]) {
    const [low, high] = this.scene.corners;
    return [(x - this.left) / this.size, 1 - y / this.size].map((share, axis) => {
      const span = high[axis] - low[axis];
      const decimals = clamp(3 - Math.floor(Math.log10(span)), 0, 100);
      return Number((low[axis] + clamp(share, 0, 1) * span).toFixed(decimals));
    });
  }

  contains([x, y]) {
    return x >= this.left && x <= this.left + this.size && y >= 0 && y <= this.size;
  }

  drawAxes(context) {
    const { axes, corners, classes, stretch } = this.scene;
    const { em, left, size } = this;
    const family = getComputedStyle(this.canvas).fontFamily;
    Object.assign(context, { fillStyle: INK, textAlign: "center", textBaseline: "middle" });
    const isStretched = classes.length > 0 && stretch !== 1;
    const titles = [
      axes[0],
      isStretched ? `${axes[1]} (× ${short(stretch)} in distances)` : axes[1],
    ];
    for (const axis of [0, 1]) {
      // Both axes are drawn from left to right; the second is turned upright.
      context.save();
      context.translate(left, size);
      if (axis === 1) context.rotate(-Math.PI / 2);
      const outward = axis === 0 ? em : -em;
      const [low, high] = corners.map((corner) => corner[axis]);
      context.font = `${0.85 * em}px ${family}`;
      const room = context.measureText(short(high, 4)).width + 3 * em;
      for (const tick of ticks(low, high, clamp(size / room, 2, 5))) {
        const along = (size * (tick - low)) / (high - low);
        const half = context.measureText(short(tick, 12)).width / 2;
        context.fillRect(along - 0.5, 0, 1, 0.25 * outward);
        context.fillText(short(tick, 12), clamp(along, half, size - half), 0.85 * outward);
      }
      context.font = `${em}px ${family}`;
      context.fillText(titles[axis], size / 2, 2.1 * outward, size);
      context.restore();
    }
  }

  drawRegions(context, regions) {
    const { size, em, painted } = this;
    if (
      painted.regions !== regions ||
      painted.size !== size ||
      painted.ratio !== devicePixelRatio
    ) {
      const backdrop = freshContext(this.backdrop, size, size);
      const special = paintRegions(backdrop, regions, looksFor(this.scene.classes), size, em);
      this.painted = { regions, size, special, ratio: devicePixelRatio };
    }
    context.drawImage(this.backdrop, this.left, 0, size, size);
    return this.painted.special;
  }

  drawCurve(context, curve) {
    const [[left], [right]] = this.scene.corners;
    const line = new Path2D();
    curve.forEach((y, step) => {
      if (y === null) return;
      const place = this.toScreen([left + ((right - left) * step) / (curve.length - 1), y]);
      if (curve[step - 1] === null) line.moveTo(...place);
      else line.lineTo(...place);
    });
    Object.assign(context, {
      strokeStyle: CURVE_COLOR,
      lineWidth: 0.17 * this.em,
      lineJoin: "round",
    });
    context.stroke(line);
  }

  /** Draw the metric's ball, and a line to each neighbor that is as thick as its weight. */
  drawNeighborhood(context, vote) {
    const { em } = this;
    const isRegression = this.scene.classes.length === 0;
    const ball = new Path2D();
    for (const corner of vote.ball) ball.lineTo(...this.toScreen(corner));
    ball.closePath();
    context.fillStyle = isRegression ? "#00000010" : "#ffffff55";
    context.fill(ball);
    Object.assign(context, { strokeStyle: INK, lineWidth: 0.12 * em, lineCap: "butt" });
    context.setLineDash([0.5 * em, 0.3 * em]);
    context.stroke(ball);
    context.setLineDash([]);

    const thickest = em * clamp(0.35 / Math.sqrt(vote.rows.length), 0.04, 0.16);
    vote.places.forEach((place, n) => {
      context.lineWidth = Math.max(0.4, (thickest * vote.weights[n]) / vote.weights[0]);
      context.beginPath();
      // A regression measures along the x axis alone, so its lines are level.
      context.moveTo(...this.toScreen(isRegression ? [vote.query[0], place[1]] : vote.query));
      context.lineTo(...this.toScreen(place));
      context.stroke();
    });
  }

  drawPoints(context, vote) {
    const { points, labels, classes } = this.scene;
    const looks = classes.length > 0 ? looksFor(classes) : [PLAIN_LOOK];
    const radius = clamp(this.size / (7 * Math.sqrt(points.length)), 0.2 * this.em, 0.45 * this.em);
    const neighbors = new Set(vote?.rows);
    const draw = (row, scale, outline, lineWidth) => {
      const { shape, color } = looks[labels[row]];
      drawShape(
        context,
        shape,
        this.toScreen(points[row]),
        scale * radius,
        color,
        outline,
        lineWidth,
      );
    };
    for (const row of points.keys()) if (!neighbors.has(row)) draw(row, 1, "#ffffff", radius / 6);
    for (const row of points.keys()) if (neighbors.has(row)) draw(row, 1.25, INK, radius / 3.5);
  }

  drawStar(context, vote) {
    const { em, scene } = this;
    const star = vote ? this.starOf(vote) : scene.query;
    const place = vote?.query ?? star;
    if (place[1] !== star[1]) {
      // In a regression the star sits on the curve; this cross is where a key would add a point.
      const cross = "M-1 0H1M0-1V1";
      drawShape(context, cross, this.toScreen(place), 0.4 * em, INK, INK, 0.1 * em);
    }
    drawShape(context, STAR, this.toScreen(star), 0.6 * em, "#ffdd33", INK, 0.12 * em);
  }

  starOf({ query, prediction }) {
    return this.scene.classes.length === 0 ? [query[0], prediction ?? query[1]] : query;
  }
}
