// Paint the grid of votes that Python sends. plane.py defines what the cells hold.

const TIED = 9;
const NO_NEIGHBORS = 18;
const LETTER_A = 97;

export const TIE_COLOR = "#ffffff";
export const EMPTY_COLOR = "#dddddd";

/** Paint `regions` over the square from (0, 0) to (size, size). Return which special cells occur. */
export function paintRegions(context, { side, cells }, looks, size, em) {
  const values = new TextEncoder().encode(cells).map((letter) => letter - LETTER_A);
  const areas = areasOf(values, side, size / side);
  for (const [value, area] of areas) {
    const look = looks[value % TIED];
    context.fillStyle =
      value === NO_NEIGHBORS ? EMPTY_COLOR : hatching(context, look, value >= TIED, em);
    context.fill(area);
  }
  const winners = values.map((value) => (value === NO_NEIGHBORS ? value : value % TIED));
  Object.assign(context, { strokeStyle: "#666666", lineWidth: 0.08 * em, lineCap: "round" });
  context.stroke(bordersOf(winners, side, size / side));
  return {
    hasTies: [...areas.keys()].some((value) => value >= TIED && value !== NO_NEIGHBORS),
    hasEmpty: areas.has(NO_NEIGHBORS),
  };
}

/** Return the area that each value covers, built from runs of equal cells along the rows. */
function areasOf(values, side, cell) {
  const areas = new Map();
  for (let row = 0; row < side; row++) {
    const line = values.subarray(row * side, (row + 1) * side);
    let start = 0;
    for (let end = 1; end <= side; end++) {
      if (line[end] === line[start]) continue;
      if (!areas.has(line[start])) areas.set(line[start], new Path2D());
      areas.get(line[start]).rect(start * cell, row * cell, (end - start) * cell, cell);
      start = end;
    }
  }
  return areas;
}

/** Return lines between unequal cells. Each square of four cell centers adds its own piece. */
function bordersOf(values, side, cell) {
  const borders = new Path2D();
  for (let row = 1; row < side; row++) {
    for (let column = 1; column < side; column++) {
      const here = row * side + column;
      const upLeft = values[here - side - 1];
      const upRight = values[here - side];
      const downLeft = values[here - 1];
      const downRight = values[here];
      if (upLeft === upRight && upLeft === downLeft && upLeft === downRight) continue;
      const crossings = [
        upLeft !== upRight && [column, row - 0.5],
        downLeft !== downRight && [column, row + 0.5],
        upLeft !== downLeft && [column - 0.5, row],
        upRight !== downRight && [column + 0.5, row],
      ].filter(Boolean);
      // Two crossings are joined directly. More meet in the middle.
      const [x, y] = crossings.length === 2 ? crossings.pop() : [column, row];
      for (const [toX, toY] of crossings) {
        borders.moveTo(x * cell, y * cell);
        borders.lineTo(toX * cell, toY * cell);
      }
    }
  }
  return borders;
}

/** Return thin lines in a class's color and slant, on a tint of it or, for a tie, on white. */
function hatching(context, look, isTie, em) {
  const tile = new OffscreenCanvas(16, 16).getContext("2d");
  tile.fillStyle = TIE_COLOR;
  tile.fillRect(0, 0, 16, 16);
  tile.fillStyle = look.color;
  tile.globalAlpha = 0.17;
  if (!isTie) tile.fillRect(0, 0, 16, 16);
  tile.fillRect(0, 7, 16, 2);
  const pattern = context.createPattern(tile.canvas, "repeat");
  pattern.setTransform(new DOMMatrix().rotate(-look.slant).scale((0.7 * em) / 16));
  return pattern;
}
