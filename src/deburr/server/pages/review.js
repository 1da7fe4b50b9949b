// Scraped text only ever becomes a text node.
const $ = (selector) => document.querySelector(selector);
const count = (number) => number.toLocaleString("en");
const EFFECTS = { reject: "rejected", blank: "blanked", warn: "flagged" };
const decisions = new Map();
let review;
let lastPreview = 0;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

async function ask(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" } };
  const response = await fetch(location.origin + path, body && { ...post, body: JSON.stringify(body) });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail[0].msg ?? answer.detail);
  return answer;
}

const chosen = () => ({ run: review.run, decisions: [...decisions.values()] });

function say(text, tone) {
  Object.assign($("#message"), { textContent: text, className: `toned ${tone}` });
}

function choices(group) {
  const row = element("div", { className: "choices" });
  const choose = (button, decision) => {
    for (const other of row.querySelectorAll("button")) other.ariaPressed = other === button && !!decision;
    if (decision) decisions.set(group.id, { group: group.id, ...decision });
    else decisions.delete(group.id);
    preview();
  };
  const offer = (label, decision) => {
    const button = element("button", { ariaPressed: false }, label);
    button.onclick = () => choose(button, button.ariaPressed === "true" ? null : decision);
    row.append(button);
  };
  group.fixes.forEach((fix, at) => {
    if (fix.path.at(-2) !== "vocabulary") return offer(fix.label, { fix: at });
    if (group.proposal) offer(`${group.proposal} (nearest)`, { fix: at, value: group.proposal });
    const others = group.choices.filter((value) => value !== group.proposal);
    for (const value of others.slice(0, 12)) offer(value, { fix: at, value });
    const list = element("datalist", { id: group.id }, ...others.map((value) => element("option", { value })));
    const input = element("input", { placeholder: "Another value", ariaLabel: "Another value", size: 14 });
    input.setAttribute("list", group.id);
    input.onchange = () => choose(null, input.value.trim() && { fix: at, value: input.value });
    row.append(input, list);
  });
  return row;
}

function card(group) {
  const terms = Object.entries(group.terms).map(([term, times]) => `${term} × ${count(times)}`);
  const values = terms.length ? terms : group.examples.map((one) => one.value ?? `row ${one.row}`);
  const canFix = review.can_edit && group.fixes.length > 0;
  return element(
    "section",
    { className: `card ${group.effect}` },
    element(
      "div",
      { className: "split" },
      element("h3", {}, `${group.field ?? "The record"}: ${group.message}`),
      element("span", { className: "tag" }, `${count(group.count)} ${EFFECTS[group.effect]}`),
    ),
    element("p", { className: "soft" }, group.source + (group.hint && !canFix ? ` · ${group.hint}` : "")),
    element("p", { className: "values" }, ...values.map((value) => element("code", {}, value))),
    canFix ? choices(group) : "",
  );
}

async function preview() {
  const ticket = ++lastPreview;
  $("footer").hidden = decisions.size === 0;
  $("#apply").disabled = true;
  $("#outcome").textContent = "Working it out…";
  $("#preview").replaceChildren();
  if (!decisions.size) return;
  try {
    const { diff, totals } = await ask("/review/preview", chosen());
    if (ticket !== lastPreview) return;
    $("#outcome").textContent =
      `${count(diff.recovered)} recovered, ${count(diff.changed)} changed, ${count(totals.rejected)} still rejected`;
    const lines = [
      ...diff.added_examples.map((label) => `+ ${label}`),
      ...diff.gone_examples.map((label) => `− ${label}`),
      ...Object.entries(diff.fields).flatMap(([field, change]) =>
        change.examples.map(([label, was, now]) => `${field}: ${was ?? "empty"} → ${now ?? "empty"} in ${label}`),
      ),
    ];
    $("#preview").replaceChildren(...lines.map((line) => element("p", {}, line)));
    $("#apply").disabled = false;
  } catch (error) {
    if (ticket === lastPreview) $("#outcome").textContent = error.message;
  }
}

async function load() {
  decisions.clear();
  $("footer").hidden = true;
  try {
    review = await ask("/review/groups");
  } catch (error) {
    $("#state").textContent = error.message;
    return;
  }
  const { read, clean, rejected } = review.totals;
  $("#state").textContent =
    `Run ${review.run}, ${review.status}: ${count(read)} read, ${count(clean)} clean, ${count(rejected)} rejected` +
    (review.can_edit ? "" : ". To decide here, start the server with a config file.");
  const empty = element("p", { className: "card toned good" }, "The quarantine is empty.");
  $("#groups").replaceChildren(...(review.groups.length ? review.groups.map(card) : [empty]));
}

$("#apply").onclick = async () => {
  $("#apply").disabled = true;
  try {
    const { status, recovered, health } = await ask("/review/apply", chosen());
    if (status === "published") say(`Saved and published: ${count(recovered)} rejects recovered.`, "good");
    else say(`Saved, but the run was held back: ${health.join("; ")}`, "bad");
    await load();
    scrollTo(0, 0);
  } catch (error) {
    $("#outcome").textContent = error.message;
  }
};

load();
