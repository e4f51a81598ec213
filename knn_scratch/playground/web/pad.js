// A pad to draw on with the mouse, a finger or the keyboard.

import { arrowOf, clamp, freshContext, pointerAt } from "./dom.js";
import { INK } from "./looks.js";

// Lengths are shares of the pad's side.
const PEN_WIDTH = 0.055;
const KEY_STEP = 0.05;
const LEAST_STEP = 0.004;
const LEAST_SIZE = 0.05; // anything smaller is a click, and not yet a character

export class Pad {
  /** `onLift` gets the strokes whenever the pen is lifted, and none when the pad is cleared. */
  constructor(canvas, onLift) {
    Object.assign(this, { canvas, onLift, strokes: [], isDown: false, pen: [0.5, 0.2] });
    const placeOf = (event) => pointerAt(canvas, event).map((at) => at / canvas.clientWidth);
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0 || !event.isPrimary) return;
      canvas.setPointerCapture(event.pointerId);
      this.isDown = false;
      this.moveTo(placeOf(event));
      this.lower();
    });
    canvas.addEventListener("pointermove", (event) => {
      if (event.isPrimary && canvas.hasPointerCapture(event.pointerId)) this.moveTo(placeOf(event));
    });
    for (const name of ["pointerup", "pointercancel", "blur"]) {
      canvas.addEventListener(name, () => this.lift());
    }
    canvas.addEventListener("contextmenu", (event) => {
      event.preventDefault();
      if (event.pointerType !== "touch") this.clear();
    });
    canvas.addEventListener("focus", () => this.draw());
    canvas.addEventListener("keydown", (event) => this.type(event));
    new ResizeObserver(() => this.draw()).observe(canvas);
  }

  type(event) {
    const arrow = arrowOf(event);
    if (arrow) this.moveTo(this.pen.map((at, axis) => at + KEY_STEP * arrow[axis]));
    else if (event.key === " " && this.isDown) this.lift();
    else if (event.key === " ") this.lower();
    else if (event.key === "Delete" || event.key === "Backspace") this.clear();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  moveTo(place) {
    this.pen = place.map((at) => Number(clamp(at, 0, 1).toFixed(3)));
    if (this.isDown) {
      const stroke = this.strokes.at(-1);
      const [x, y] = stroke.at(-1);
      if (Math.hypot(this.pen[0] - x, this.pen[1] - y) >= LEAST_STEP) stroke.push(this.pen);
    }
    this.draw();
  }

  lower() {
    this.isDown = true;
    this.strokes.push([this.pen]);
    this.draw();
  }

  lift() {
    const wasDown = this.isDown;
    this.isDown = false;
    this.draw();
    const places = this.strokes.flat();
    const isFar = (place) => place.some((at, axis) => Math.abs(at - places[0][axis]) >= LEAST_SIZE);
    if (wasDown && places.some(isFar)) this.onLift(this.strokes);
  }

  clear() {
    Object.assign(this, { strokes: [], isDown: false });
    this.draw();
    this.onLift([]);
  }

  draw() {
    const context = freshContext(this.canvas);
    context.scale(this.canvas.clientWidth, this.canvas.clientWidth);
    Object.assign(context, {
      strokeStyle: INK,
      lineWidth: PEN_WIDTH,
      lineCap: "round",
      lineJoin: "round",
    });
    for (const stroke of this.strokes) {
      context.beginPath();
      context.moveTo(...stroke[0]);
      for (const place of stroke) context.lineTo(...place);
      context.stroke();
    }
    if (!this.canvas.matches(":focus-visible")) return;
    Object.assign(context, { strokeStyle: "#cc3311", lineWidth: PEN_WIDTH / 6 });
    context.beginPath();
    context.arc(...this.pen, 0.7 * PEN_WIDTH, 0, 2 * Math.PI);
    context.stroke();
  }
}
