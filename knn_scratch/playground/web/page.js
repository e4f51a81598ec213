// The playground as a whole page, with tabs and with the scene in its address.
//
// Its settings are `scene` and `tab`, which it starts with, and, on a static site, `pyodide`:
// the address of the Python that runs in the browser. Otherwise it asks the server that sent it.

import { showDigits } from "./digits.js";
import { asker, build, Notice } from "./dom.js";
import { decodeScene, encodeScene, SCENE_MARK } from "./link.js";
import { showPoints } from "./points.js";

const HEARTBEAT = 2000; // milliseconds between checks that the server still runs
const LINK_DELAY = 300; // browsers limit how often the address may change

const settings = JSON.parse(document.getElementById("settings").textContent);
const notice = new Notice(document.querySelector("main"));
const loading = document.getElementById("loading");
const copyButton = document.getElementById("copy");

async function sendToServer(request) {
  try {
    return await (await fetch("answer", { method: "POST", body: request })).text();
  } catch {
    throw new Error(
      "The server has stopped. Run the command again, and use the page that it opens.",
    );
  }
}

/** Start Python in a worker. Once it runs, return the function that sends requests to it. */
function startPyodide() {
  const html = `<span data-part="step">Loading Python…</span><progress data-part="bar"></progress>`;
  const { step, bar } = build(loading, html);
  const worker = new Worker("worker.js", { type: "module" });
  const waiting = []; // the worker answers in order
  const send = (request) =>
    new Promise((resolve) => {
      waiting.push(resolve);
      worker.postMessage({ request });
    });
  worker.postMessage({ pyodide: new URL(settings.pyodide, location.href).href });
  return new Promise((resolve, reject) => {
    worker.addEventListener("error", () => reject(new Error("The site's worker.js did not run")));
    worker.addEventListener("message", ({ data }) => {
      if (data.failure) reject(new Error(data.failure));
      else if (data.ready) resolve(send);
      else if (data.reply) waiting.shift()(data.reply);
      else [step.textContent, bar.value] = [data.step, data.progress];
    });
  });
}

async function connect() {
  if (settings.pyodide) return asker(await startPyodide(), notice);
  const ask = asker(sendToServer, notice);
  const heartbeat = setInterval(async () => {
    if (!(await ask({ ask: "ping" }))) clearInterval(heartbeat);
  }, HEARTBEAT);
  return ask;
}

function showTab() {
  const named = location.hash.startsWith(SCENE_MARK) ? "points" : location.hash.slice(1);
  const views = [...document.querySelectorAll("[data-tab]")];
  const tab = views.some((view) => view.dataset.tab === named) ? named : settings.tab;
  for (const view of views) view.hidden = view.dataset.tab !== tab;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${tab}` ? "page" : null;
  }
  return tab;
}

/** Return the checked scene of the address, or null if it has none that can be used. */
async function linkedScene(ask) {
  if (!location.hash.startsWith(SCENE_MARK)) return null;
  const scene = await decodeScene(location.hash);
  const opened = scene && (await ask({ ask: "open", scene }));
  if (!opened) notice.show("The scene in this link is damaged. Was all of the link copied?");
  return opened?.scene ?? null;
}

async function run(ask) {
  const viewOf = (tab) => document.querySelector(`main [data-tab=${tab}]`);
  let board = null;
  let hasDigits = false;
  let linkTimer;

  async function writeLink() {
    const hash = await encodeScene(board.scene);
    if (!viewOf("points").hidden) history.replaceState(null, "", hash);
  }

  function onScene() {
    clearTimeout(linkTimer);
    if (board) linkTimer = setTimeout(writeLink, LINK_DELAY); // not before the first change
  }

  async function followAddress() {
    const tab = showTab();
    if (tab === "digits" && !hasDigits) {
      hasDigits = true;
      await showDigits(viewOf(tab), ask);
    } else if (tab === "points") {
      const linked = await linkedScene(ask);
      if (!board) board = await showPoints(viewOf(tab), ask, linked ?? settings.scene, onScene);
      else if (linked) board.open(linked);
      else await writeLink();
      copyButton.disabled = !board;
    }
  }

  copyButton.addEventListener("click", async () => {
    await writeLink();
    try {
      await navigator.clipboard.writeText(location.href);
      copyButton.textContent = "Copied";
      setTimeout(() => copyButton.replaceChildren("Copy link"), 1500);
    } catch {
      notice.show("This browser does not let the page copy. The link is in the address bar.");
    }
  });
  addEventListener("hashchange", followAddress);
  await followAddress();
}

loading.replaceChildren();
loading.className = "loading";
showTab();
addEventListener("hashchange", showTab); // the lessons can be read while Python loads
connect()
  .finally(() => loading.remove())
  .then(run, (error) =>
    notice.show(
      `Python (Pyodide) could not be loaded from ${settings.pyodide}. ${error.message}. ` +
        "Check your connection, and reload the page.",
    ),
  );
