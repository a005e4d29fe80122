// Logs in, follows the cluster, and has the views drawn.

import { session, watch } from "./api.js";
import { Details } from "./details.js";
import { byId, counted } from "./dom.js";
import { WorkloadsView, drawEvents } from "./lists.js";
import { Model, holds } from "./model.js";
import { NodesView } from "./nodes.js";

let model = new Model();
let drawDue = false;
let pauseBetweenDraws = 0; // In milliseconds.
const nodesView = new NodesView(new Details(() => model, attempt));
const workloadsView = new WorkloadsView(attempt);

async function attempt(success, action) {
  const notice = byId("notice");
  notice.className = "";
  try {
    await action();
    notice.textContent = success;
  } catch (error) {
    notice.className = "problem";
    notice.textContent = error.message;
  }
}

function draw() {
  const filter = byId("filter").value.trim();
  const readyNodes = [...model.nodes.values()].filter((node) => holds(node, "Ready")).length;
  byId("summary").textContent = `${readyNodes.toLocaleString("en")} of ${counted(model.nodes.size, "node")} ready · ${counted(model.pods.size, "pod")}`;
  workloadsView.draw(model, filter);
  nodesView.draw(model, filter);
  drawEvents(model, filter);
}

// However busy the cluster, drawing takes no more than a fifth of the time.
function drawSoon() {
  if (drawDue) return;
  drawDue = true;
  setTimeout(() => {
    drawDue = false;
    const start = performance.now();
    draw();
    pauseBetweenDraws = 4 * (performance.now() - start);
  }, Math.max(100, pauseBetweenDraws));
}

function askForToken(problem) {
  session.end();
  byId("cluster").hidden = true;
  byId("login").hidden = false;
  byId("login-problem").textContent = problem;
  byId("token").focus();
}

function showConnection(state) {
  byId("connection").className = state;
  byId("connection").textContent = state;
}

// Watches the cluster, and reconnects after a break. The old model stays on show until the new one
// is complete.
async function follow() {
  byId("login").hidden = true;
  byId("cluster").hidden = false;
  showConnection("loading");
  for (;;) {
    const fresh = new Model();
    try {
      await watch((event) => {
        if (event.type === "ERROR") return;
        if (event.type !== "BOOKMARK") {
          fresh.apply(event);
        } else if (model !== fresh) {
          model = fresh;
          showConnection("live");
        }
        if (model === fresh) drawSoon();
      });
    } catch (error) {
      if (error.code === 401 || error.code === 403) return askForToken("That is not this cluster's token.");
      console.warn(error);
    }
    showConnection("reconnecting");
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
}

function logIn(token) {
  if (!/^[!-~]+$/.test(token)) return askForToken("That is not a token.");
  session.begin(token);
  follow();
}

byId("login").onsubmit = (event) => {
  event.preventDefault();
  logIn(byId("token").value.trim());
  byId("token").value = "";
};
byId("logout").onclick = () => {
  session.end();
  location.reload();
};
byId("filter").oninput = drawSoon;
document.onkeydown = (event) => {
  if (event.key !== "/" || event.target.matches("input")) return;
  event.preventDefault();
  byId("filter").focus();
};
window.onhashchange = () => location.reload();

// `pinnace ui` passes the token in the fragment, which no request carries.
const token = new URLSearchParams(location.hash.slice(1)).get("token") ?? session.token();
history.replaceState(null, "", location.pathname);
if (token) logIn(token);
else askForToken("");
