// How each class looks. It has a color, a shape and a hatching, so that color never stands alone.

export const INK = "#222222";
export const STAR = "M0-1.5.37-.5 1.43-.46.6.2.88 1.21 0 .63-.88 1.21-.6.2-1.43-.46-.37-.5Z";

// The colors of the kit's plots. A shape is an SVG path of radius about 1; `slant` is in degrees.
const LOOKS = [
  { color: "#cc3311", name: "red", slant: 45, shape: "M0-1.2 1.15.85H-1.15Z" },
  { color: "#0077bb", name: "blue", slant: 135, shape: "M-.85-.85H.85V.85H-.85Z" },
  { color: "#009988", name: "green", slant: 0, shape: "M1 0A1 1 0 0 0-1 0 1 1 0 0 0 1 0Z" },
  { color: "#ee9933", name: "orange", slant: 90, shape: "M0-1.2 1.1 0 0 1.2-1.1 0Z" },
  { color: "#aa4499", name: "purple", slant: 22, shape: "M0 1.2 1.15-.85H-1.15Z" },
  {
    color: "#33bbee",
    slant: 112,
    shape: "M-.4-1.1H.4V-.4H1.1V.4H.4V1.1H-.4V.4H-1.1V-.4H-.4Z",
  },
  { color: "#999933", slant: 67, shape: "M-1.2 0 .85-1.15V1.15Z" },
  { color: "#332288", slant: 157, shape: "M1.2 0-.85-1.15V1.15Z" },
  { color: "#ee99aa", slant: 10, shape: "M-1-1H1L.3 0 1 1H-1L-.3 0Z" },
];

/** Give each class a look, in order, except that a class called "blue" is blue, and so on. */
export function looksFor(classes) {
  const free = new Set(LOOKS);
  const named = classes.map((name) => {
    const look = LOOKS.find((each) => each.name === name.toLowerCase());
    return free.delete(look) ? look : null;
  });
  const others = [...free];
  return named.map((look) => look ?? others.shift());
}

/** The look of a regression's points, which have no classes. */
export const PLAIN_LOOK = { ...LOOKS[2], color: "#5599cc" };

const outlines = new Map(); // each shape is parsed only once

export function drawShape(context, shape, [x, y], radius, fill, outline, lineWidth) {
  if (!outlines.has(shape)) outlines.set(shape, new Path2D(shape));
  const path = new Path2D();
  path.addPath(outlines.get(shape), new DOMMatrix([radius, 0, 0, radius, x, y]));
  Object.assign(context, { fillStyle: fill, strokeStyle: outline, lineWidth, lineJoin: "round" });
  context.fill(path);
  context.stroke(path);
}

/** Return a class's shape as an element that fits in a line of text. */
export function swatch({ shape, color }) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", "-1.5 -1.5 3 3");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", shape);
  path.setAttribute("fill", color);
  svg.append(path);
  return svg;
}
