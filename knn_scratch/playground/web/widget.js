// The playground as a notebook widget. Its requests go to the notebook's own Python.

import { showDigits } from "./digits.js";
import { asker, element, Notice } from "./dom.js";
import { showPoints } from "./points.js";

const PATIENCE = 3000; // milliseconds
const WAITING =
  "Waiting for Python. Another cell may be running. If the kernel was restarted, run this cell again.";

function renderWidget({ model, el }) {
  const view = element("div");
  // These attributes keep JupyterLab from taking the keys and the right button for itself.
  const root = element(
    "div",
    { class: "knn", "data-lm-suppress-shortcuts": "true", "data-jp-suppress-context-menu": "" },
    view,
  );
  el.append(root);
  const notice = new Notice(root);

  // Every view of a widget gets every reply, so the ids must differ between views.
  const waiting = new Map();
  const receive = ({ id, reply }) => waiting.get(id)?.(reply);
  model.on("msg:custom", receive);
  const send = (request) =>
    new Promise((resolve) => {
      const id = Math.random().toString(36);
      const timer = setTimeout(() => notice.show(WAITING), PATIENCE);
      waiting.set(id, (reply) => {
        waiting.delete(id);
        clearTimeout(timer);
        if (notice.text.textContent === WAITING) notice.show("");
        resolve(reply);
      });
      model.send({ id, request });
    });

  const ask = asker(send, notice);
  const saveScene = (scene) => {
    model.set("_scene", scene);
    model.save_changes();
  };
  if (model.get("_scene"))
    showPoints(view, ask, model.get("_scene"), saveScene, model.get("_own_scene"));
  else showDigits(view, ask);
  return () => model.off("msg:custom", receive);
}

export default { render: renderWidget };
