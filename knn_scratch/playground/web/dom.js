// Small tools that all parts of the page share.

/** Make an element. Children that are strings stay text, whatever they contain. */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** Fill `root` with our own fixed `html`, and return its elements by their `data-part`. */
export function build(root, html) {
  root.innerHTML = html;
  const parts = [...root.querySelectorAll("[data-part]")];
  return Object.fromEntries(parts.map((part) => [part.dataset.part, part]));
}

/** Give `canvas` one pixel for each of the screen's, clear it, and draw in CSS pixels. */
export function freshContext(canvas, width = canvas.clientWidth, height = canvas.clientHeight) {
  const size = [width, height].map((length) => Math.max(1, Math.round(length * devicePixelRatio)));
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  const context = canvas.getContext("2d");
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  return context;
}

/** Return the type size of `canvas`. All that is drawn scales with it, as on a projector. */
export function typeSize(canvas) {
  return Number.parseFloat(getComputedStyle(canvas).fontSize);
}

/** Return where a pointer event is in `canvas`, in CSS pixels. */
export function pointerAt(canvas, event) {
  const box = canvas.getBoundingClientRect();
  return [event.clientX - box.left, event.clientY - box.top];
}

/** Return the direction [right, down] of an arrow key, or undefined for any other key. */
export function arrowOf(event) {
  const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  return arrows[event.key];
}

export function clamp(value, least, most) {
  return Math.min(Math.max(value, least), most);
}

export function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

const NUMBER_FORMAT = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 15 });

/** Write a number with `digits` significant digits, or more if its whole part has more. */
export function short(value, digits = 3) {
  const size = Math.abs(value);
  if (size > 0 && (size < 1e-4 || size >= 1e15)) return value.toExponential(2);
  return NUMBER_FORMAT.format(size >= 10 ** digits ? Math.round(value) : value.toPrecision(digits));
}

export function percent(share, decimals = 0) {
  return `${(100 * share).toFixed(decimals)}%`;
}

export function count(number, noun) {
  return `${short(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** Return round numbers from `low` to `high`, about `wanted` of them. */
export function ticks(low, high, wanted) {
  const rough = (high - low) / wanted;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= 0.8 * rough);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, n) => Number(((first + n) * step).toPrecision(14)));
}

/** A message across the top, until it is closed or replaced. */
export class Notice {
  constructor(parent) {
    this.text = element("span", { role: "alert" });
    const close = element("button", { type: "button" }, "Close");
    close.addEventListener("click", () => this.show(""));
    this.box = element("div", { class: "notice", hidden: "" }, this.text, close);
    parent.prepend(this.box);
  }

  show(message) {
    this.box.hidden = !message;
    if (this.text.textContent !== message) this.text.textContent = message;
  }
}

/**
 * Return the function that asks Python. `send` carries JSON text there and back.
 * If that fails, `notice` says why, and the reply is null.
 */
export function asker(send, notice) {
  return async (request) => {
    try {
      const reply = JSON.parse(await send(JSON.stringify(request)));
      if (!reply.error) return reply;
      notice.show(reply.error);
    } catch (error) {
      notice.show(error.message);
    }
    return null;
  };
}
