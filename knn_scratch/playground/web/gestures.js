// What the mouse, a finger and the keyboard do in the plane.

import { arrowOf, pointerAt } from "./dom.js";

const GRAB_DISTANCE = { mouse: 0.8, other: 1.3 }; // in units of the type size
const KEY_STEPS = 50; // across the plane; with Shift, five times as many

export class Gestures {
  /** `tool()` tells what a click does: "star", "remove", or the label to add. */
  constructor(board, plane, tool) {
    Object.assign(this, { board, plane, tool });
    this.held = null; // "star", or the row of a point
    const { canvas } = plane;
    canvas.addEventListener("pointerdown", (event) => this.press(event));
    canvas.addEventListener("pointermove", (event) => this.move(event));
    canvas.addEventListener("pointerleave", () => board.hoverAt(null));
    canvas.addEventListener("keydown", (event) => this.type(event));
    for (const name of ["pointerup", "pointercancel", "blur"]) {
      canvas.addEventListener(name, () => this.hold(null));
    }
    canvas.addEventListener("contextmenu", (event) => {
      event.preventDefault();
      // Resting a finger also opens the menu, but that is the start of a drag.
      if (event.pointerType !== "touch") this.remove(this.rowUnder(event));
    });
  }

  hold(held) {
    this.held = held;
    this.plane.canvas.classList.toggle("holding", held !== null);
  }

  press(event) {
    const { board, plane } = this;
    const pixel = pointerAt(plane.canvas, event);
    if (event.button !== 0 || !event.isPrimary || !plane.contains(pixel)) return;
    plane.canvas.setPointerCapture(event.pointerId);
    const [row, tool] = [this.rowUnder(event), this.tool()];
    this.offset = [0, 0];
    if (tool === "remove") {
      this.remove(row);
    } else if (row !== null) {
      board.remember();
      this.hold(row);
      this.offset = plane.toScreen(board.scene.points[row]).map((at, axis) => at - pixel[axis]);
    } else if (tool === "star") {
      this.hold("star");
      this.dragTo(pixel);
    } else {
      this.hold(this.add(plane.fromScreen(pixel), Number(tool)));
    }
    board.hoverAt(null);
  }

  move(event) {
    const { board, plane } = this;
    const pixel = pointerAt(plane.canvas, event);
    if (!event.isPrimary) return;
    if (!plane.canvas.hasPointerCapture(event.pointerId)) {
      plane.canvas.classList.toggle("over-point", this.rowUnder(event) !== null);
      board.hoverAt(plane.contains(pixel) ? plane.fromScreen(pixel) : null);
    } else if (this.held !== null) {
      this.dragTo(pixel.map((at, axis) => at + this.offset[axis]));
    }
  }

  type(event) {
    const { board, plane } = this;
    const star = plane.toScreen(board.scene.query);
    const arrow = arrowOf(event);
    const nClasses = Math.max(1, board.scene.classes.length);
    if ((event.ctrlKey || event.metaKey) && event.key === "z") {
      this.hold(null);
      board.undo();
    } else if (event.ctrlKey || event.metaKey || event.altKey) {
      return; // one of the browser's own shortcuts
    } else if (arrow) {
      const step = plane.size / (event.shiftKey ? 5 * KEY_STEPS : KEY_STEPS);
      const pixel = star.map((at, axis) => at + step * arrow[axis]);
      board.moveStar(plane.fromScreen(pixel));
      if (this.held !== null) this.dragTo(pixel);
    } else if (event.key === " ") {
      this.hold(this.held === null ? this.rowNear(star, Number.POSITIVE_INFINITY) : null);
      if (this.held !== null) {
        board.remember();
        board.moveStar(board.scene.points[this.held]);
      }
    } else if (event.key === "Delete" || event.key === "Backspace") {
      this.remove(this.rowNear(star, Number.POSITIVE_INFINITY));
    } else if (Number(event.key) >= 1 && Number(event.key) <= nClasses) {
      this.add(board.scene.query, Number(event.key) - 1);
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  }

  dragTo(pixel) {
    const { board, held } = this;
    const place = this.plane.fromScreen(pixel);
    if (held === "star") board.moveStar(place);
    else if (held < board.scene.points.length)
      board.change({ points: board.scene.points.with(held, place) });
  }

  /** Add a point, and return its row, or null if the scene is full. */
  add(place, label) {
    const { points, labels } = this.board.scene;
    if (points.length >= this.board.limits.points) return null;
    this.board.edit({ points: [...points, place], labels: [...labels, label] });
    return points.length;
  }

  remove(row) {
    if (row === null) return;
    const { points, labels } = this.board.scene;
    this.hold(null);
    this.board.edit({ points: points.toSpliced(row, 1), labels: labels.toSpliced(row, 1) });
  }

  rowUnder(event) {
    const reach = (GRAB_DISTANCE[event.pointerType] ?? GRAB_DISTANCE.other) * this.plane.em;
    return this.rowNear(pointerAt(this.plane.canvas, event), reach);
  }

  /** Return the row whose marker is closest to a pixel, or null if none is within `reach`. */
  rowNear([x, y], reach) {
    const gaps = this.board.scene.points.map((point) => {
      const [pointX, pointY] = this.plane.toScreen(point);
      return Math.hypot(pointX - x, pointY - y);
    });
    const least = Math.min(...gaps);
    return least < reach ? gaps.indexOf(least) : null;
  }
}
