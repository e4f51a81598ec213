// Run the kit's Python in the browser, on a thread of its own, so that the page stays responsive.

const EXPECTED_BYTES = 19e6; // Python, numpy and the kit
const DOWNLOAD_SHARE = 0.7; // of the progress bar
const PATIENCE = 30_000; // milliseconds without any progress
const STALLED = "Python is taking long to load. Check your connection, or reload the page.";

const START = `
from functools import cache, partial

from knn_scratch.playground.digits import DigitReader, unpack
from knn_scratch.playground.protocol import answer

partial(answer, reader=cache(lambda: DigitReader(unpack("digits.npz"))))
`;

let answer;
let watchdog;
let loadedBytes = 0;

function fail(reason) {
  postMessage({ failure: String(reason).trim().split("\n").at(-1).replace(/\.$/, "") });
}

function report(step, progress) {
  postMessage({ step, progress });
  clearTimeout(watchdog);
  watchdog = setTimeout(() => postMessage({ step: STALLED, progress }), PATIENCE);
}

async function countBytes(response) {
  const reader = response.body.getReader();
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    loadedBytes += part.value.length;
    const share = Math.min(1, loadedBytes / EXPECTED_BYTES);
    report(`Loading Python… ${Math.round(loadedBytes / 1e6)} MB`, DOWNLOAD_SHARE * share);
  }
}

// Pyodide reports no progress, and waits forever for a file that is missing. So watch its downloads.
const plainFetch = fetch;
self.fetch = async (address, options) => {
  const name = String(address).split("/").at(-1);
  const failed = () => fail(`The file ${name} could not be downloaded`);
  const response = await plainFetch(address, options).catch(() => Response.error());
  if (response.ok) countBytes(response.clone()).catch(failed);
  else failed();
  // Browsers compile WebAssembly only under this type, which some web hosts do not know.
  const type = "application/wasm";
  const isMistyped = name.endsWith(".wasm") && response.headers.get("Content-Type") !== type;
  return isMistyped ? new Response(response.body, { headers: { "Content-Type": type } }) : response;
};

async function start(indexURL) {
  report("Loading Python…", 0);
  const kit = fetch("kit.zip").then((response) => response.arrayBuffer());
  const { loadPyodide } = await import(`${indexURL}pyodide.mjs`);
  const pyodide = await loadPyodide({ indexURL, packages: ["numpy"] });
  pyodide.unpackArchive(await kit, "zip");
  report("Starting numpy and the kit…", 0.85);
  answer = pyodide.runPython(START);
  clearTimeout(watchdog);
  postMessage({ ready: true });
}

addEventListener("message", ({ data }) => {
  if (data.pyodide) return start(data.pyodide).catch((error) => fail(error.message));
  try {
    postMessage({ reply: answer(data.request) });
  } catch (error) {
    const reason = error.message.trim().split("\n").at(-1);
    postMessage({
      reply: JSON.stringify({ error: `Python failed (${reason}). Reload the page.` }),
    });
  }
});
