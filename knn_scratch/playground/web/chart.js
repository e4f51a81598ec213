// Draw the training and leave-one-out errors against k or the radius.

import { freshContext, percent, pointerAt, short, ticks, typeSize } from "./dom.js";
import { INK } from "./looks.js";

const TRAINING_COLOR = "#777777";
const LEAVE_ONE_OUT_COLOR = "#332288";

export class Chart {
  constructor(canvas) {
    this.canvas = canvas;
  }

  /** `chosen` is the k or radius in use. The errors are shares of the points if `areShares`. */
  draw(errors, chosen, areShares) {
    const { canvas } = this;
    const context = freshContext(canvas);
    this.errors = errors;
    if (!errors || canvas.clientWidth === 0) return;
    const { settings, training, leave_one_out: leftOut, best } = errors;
    const em = typeSize(canvas);
    context.font = `${0.85 * em}px ${getComputedStyle(canvas).fontFamily}`;

    const highest = 1.05 * Math.max(...training, ...leftOut) || 1;
    const levels = ticks(0, highest, 4);
    const write = (level) => (areShares ? `${short(100 * level)}%` : short(level));
    const left =
      Math.max(...levels.map((level) => context.measureText(write(level)).width)) + 0.5 * em;
    const right = canvas.clientWidth - 0.8 * em;
    const [top, bottom] = [0.5 * em, canvas.clientHeight - 1.4 * em];
    this.toX = (setting) => left + ((right - left) * setting) / settings.at(-1);
    const toY = (error) => bottom - ((bottom - top) * error) / highest;

    Object.assign(context, { textAlign: "right", textBaseline: "middle" });
    for (const level of levels) {
      context.fillStyle = level === 0 ? INK : "#e2e2e2";
      context.fillRect(left, toY(level), right - left, 1);
      context.fillStyle = INK;
      context.fillText(write(level), left - 0.3 * em, toY(level));
    }
    context.textAlign = "center";
    for (const tick of ticks(0, settings.at(-1), Math.min(5, settings.length))) {
      if (tick >= settings[0]) context.fillText(short(tick), this.toX(tick), bottom + 0.85 * em);
    }
    context.fillStyle = "#ffdd33";
    context.fillRect(this.toX(chosen) - 0.15 * em, top, 0.3 * em, bottom - top);

    for (const [values, color, dashes] of [
      [training, TRAINING_COLOR, [0.35 * em, 0.2 * em]],
      [leftOut, LEAVE_ONE_OUT_COLOR, []],
    ]) {
      Object.assign(context, { strokeStyle: color, lineWidth: 0.15 * em, lineJoin: "round" });
      context.setLineDash(dashes);
      context.beginPath();
      values.forEach((error, n) => {
        if (error !== null) context.lineTo(this.toX(settings[n]), toY(error));
      });
      context.stroke();
    }
    if (best === null) return;
    context.beginPath();
    context.arc(this.toX(settings[best]), toY(leftOut[best]), 0.3 * em, 0, 2 * Math.PI);
    context.fillStyle = "#ffffff";
    context.fill();
    context.stroke();
  }

  /** Return the k or radius that is drawn closest to a pointer event, if any is drawn. */
  settingAt(event) {
    const [x] = pointerAt(this.canvas, event);
    const gap = (setting) => Math.abs(this.toX(setting) - x);
    return this.errors?.settings.reduce((one, other) => (gap(other) < gap(one) ? other : one));
  }
}

/** Write one error, which is null or missing where it cannot be computed. */
export function writeError(error, areShares) {
  if (error === null || error === undefined) return "–";
  return areShares ? percent(error, 1) : short(error);
}
