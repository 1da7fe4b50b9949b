// Keeps the pending choices, and sends decisions to the server. The server renders all HTML;
// here, users' text only ever becomes a text node.
const $ = (selector) => document.querySelector(selector);
const dialog = $("dialog");
const KEY = `deburr choices ${$("#tray").dataset.dataset}`;
const OFFLINE = "The server does not answer. Check that deburr serve is running, and try again.";

// By question: the choice to send, and the words that the tray shows for it.
let pending = {};
// What the dialog is asking about.
let action = null;

function load() {
  try {
    pending = JSON.parse(localStorage.getItem(KEY)) ?? {};
  } catch {} // Without storage, the choices last as long as the page.
}

function store() {
  try {
    localStorage.setItem(KEY, JSON.stringify(pending));
  } catch {}
  showTray();
}

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function showTray() {
  const count = Object.keys(pending).length;
  $("#tray").hidden = count === 0;
  $("#pending").textContent = `${count} ${count === 1 ? "choice" : "choices"}, not saved yet`;
  for (const tag of document.querySelectorAll(".chosen")) {
    tag.hidden = !(tag.closest("details").dataset.id in pending);
  }
}

function showChoice(form) {
  const choice = pending[form.dataset.question]?.choice;
  form.querySelector(".clear").hidden = !choice;
  for (const option of form.querySelectorAll(".option")) {
    const radio = option.querySelector("[type=radio]");
    const input = option.querySelector("[name=value]");
    radio.checked = radio.value === choice?.option;
    if (input && radio.checked && input.value.trim() !== choice.value) input.value = choice.value ?? "";
  }
  for (const box of form.querySelectorAll("[name=source]")) {
    box.checked = choice?.sources?.includes(box.value) ?? true;
  }
}

function showAll() {
  load();
  showTray();
  document.querySelectorAll("form[data-question]").forEach(showChoice);
}

function choose({ target }) {
  const form = target.closest("form[data-question]");
  const option = target.closest(".option") ?? form?.querySelector(".option:has([type=radio]:checked)");
  if (!form || !option) return;
  const { question, title } = form.dataset;
  const choice = { question, option: option.querySelector("[type=radio]").value };
  const input = option.querySelector("[name=value]");
  if (input) choice.value = input.value.trim();
  const isNarrowed = "bySource" in option.dataset && form.querySelector("[name=source]:not(:checked)");
  if (isNarrowed) choice.sources = new FormData(form).getAll("source");
  pending[question] = { choice, title, label: option.dataset.label };
  store();
  showChoice(form);
}

function drop(question) {
  delete pending[question];
  store();
  showAll();
}

async function post(path, body) {
  let response, text;
  try {
    const headers = { "Content-Type": "application/json" };
    response = await fetch(location.origin + path, { method: "POST", headers, body: JSON.stringify(body) });
    text = await response.text();
  } catch {
    throw new Error(OFFLINE);
  }
  if (response.ok) return JSON.parse(text);
  let detail = `The server failed with status ${response.status}. Its log has the cause.`;
  try {
    const given = JSON.parse(text).detail;
    detail = given[0].msg ?? given;
  } catch {}
  throw new Error(detail);
}

// Trying fixes takes time, so a question gets its options when it is opened.
async function addOptions(card) {
  const place = card.querySelector(".untried:not([aria-busy])");
  if (!place || !card.open) return;
  Object.assign(place, { ariaBusy: true, textContent: "Trying the possible fixes on these records…" });
  try {
    place.outerHTML = (await post("/review/options", { question: card.dataset.id })).html;
    card.querySelectorAll("form").forEach(showChoice);
  } catch (error) {
    place.ariaBusy = null;
    place.replaceChildren(`${error.message} `, element("button", { onclick: () => addOptions(card) }, "Load the options"));
  }
}

function fail(message) {
  $("#failure").textContent = message;
  $("#retry").hidden = false;
  $("#retry").focus();
}

// Every action is first previewed. Confirming sends the preview's basis back, so that
// the server can refuse if the config or the runs have changed since.
async function ask(asked) {
  const own = (action = { ...asked });
  $("#heading").textContent = own.heading;
  $("#chosen").replaceChildren(...(own.rows ?? []));
  $("#outcome").textContent = "Working it out…";
  $("#failure").textContent = "";
  $("#retry").hidden = true;
  Object.assign($("#confirm"), { textContent: own.verb, disabled: true });
  if (!dialog.open) dialog.showModal();
  $("#heading").focus();
  try {
    const { html, basis, closed } = await post(`${own.path}/preview`, own.body);
    if (action !== own) return;
    for (const row of own.rows ?? []) row.querySelector(".tag").hidden = !closed.includes(row.question);
    if (closed.length) throw new Error("Remove the choices whose question is no longer open. They may have been saved already.");
    own.basis = basis;
    $("#outcome").innerHTML = html;
    $("#confirm").disabled = false;
  } catch (error) {
    if (action !== own) return;
    $("#outcome").textContent = "";
    fail(error.message);
  }
}

function previewChoices() {
  const entries = Object.values(pending);
  if (!entries.length) return dialog.close();
  const rows = entries.map(({ choice, title, label }) => {
    const onclick = () => (drop(choice.question), previewChoices());
    const answer = element("b", {}, [label, choice.value].filter(Boolean).join(": "));
    const only = choice.sources ? ` (only ${choice.sources.join(", ")})` : "";
    const closed = element("span", { className: "tag bad", hidden: true }, "no longer open");
    const words = element("span", {}, element("span", { className: "soft" }, title), element("br"), answer, only, " ", closed);
    const remove = element("button", { onclick, ariaLabel: `Remove: ${title}` }, "Remove");
    return element("div", { className: "item", question: choice.question }, words, remove);
  });
  const body = { choices: entries.map((one) => one.choice) };
  ask({ heading: "Your choices", verb: "Save", path: "/review/choices", body, rows });
}

function leaveRest() {
  for (const card of document.querySelectorAll(".question")) {
    const { id, title } = card.dataset;
    pending[id] ??= { choice: { question: id, option: "leave" }, title, label: "Leave it, and do not ask again" };
  }
  store();
  showAll();
  previewChoices();
}

async function confirm() {
  const { path, body, basis, verb } = action;
  Object.assign($("#confirm"), { textContent: "Working…", disabled: true });
  try {
    const answer = await post(path, { ...body, basis });
    for (const { question } of body.choices ?? []) delete pending[question];
    store();
    try {
      sessionStorage.setItem("deburr notice", JSON.stringify(answer));
    } catch {}
    history.scrollRestoration = "manual";
    location.replace(location.pathname + location.search);
  } catch (error) {
    $("#confirm").textContent = verb;
    if (!dialog.open) dialog.showModal();
    fail(body.choices ? `${error.message} Your choices are kept.` : error.message);
  }
}

function showNotice() {
  const notice = JSON.parse(sessionStorage.getItem("deburr notice"));
  sessionStorage.removeItem("deburr notice");
  if (!notice) return;
  Object.assign($("#notice"), { textContent: notice.message, className: `card edge ${notice.is_held ? "warn" : "good"}` });
  $("#notice").focus();
  history.scrollRestoration = "auto";
}

document.addEventListener("input", choose);
document.addEventListener("toggle", ({ target }) => target.matches(".question") && addOptions(target), true);
document.addEventListener("submit", (event) => {
  if (!event.target.dataset.question) return;
  event.preventDefault();
  previewChoices();
});
document.addEventListener("click", ({ target }) => {
  if (target.matches(".clear")) {
    drop(target.form.dataset.question);
    target.form.querySelector("[type=radio]").focus();
  }
  if (target.id === "leave-rest") leaveRest();
  const { path, body, heading, verb } = target.dataset;
  if (path) ask({ path, heading, verb, body: JSON.parse(body) });
});
$("#preview").onclick = previewChoices;
$("#confirm").onclick = confirm;
$("#retry").onclick = () => ask(action);
$("#close").onclick = () => dialog.close();
addEventListener("pageshow", showAll); // after a reload, and after Back
addEventListener("storage", showAll); // after a choice in another tab
showAll();
document.querySelectorAll(".question[open]").forEach(addOptions);
showNotice();
