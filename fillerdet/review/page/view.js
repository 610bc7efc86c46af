export const $ = (id) => document.getElementById(id);

// Text goes in as text, never as markup.
export function make(tag, text = "", properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

export function clock(seconds) {
  const hundredths = Math.round(seconds * 100);
  const minutes = Math.floor(hundredths / 6000);
  const lead = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}`;
  return `${lead}:${((hundredths % 6000) / 100).toFixed(2).padStart(5, "0")}`;
}

const rows = new WeakMap();
let scrolledTo;

function contextOf({ speaker, before, text, label, after }) {
  const words = (before || after || text) && [before, `[${text ?? label}]`, after].filter(Boolean).join(" ");
  return [speaker, words].filter(Boolean).join(": ");
}

function outcomeOf({ outcome: { action, reason }, is_forced }) {
  const verb = { removed: is_forced ? "cut anyway" : "cut", muted: reason ? "only muted" : "muted", kept: "stays" }[action];
  return reason ? `${verb}: ${reason}` : verb;
}

// Accepted, and still not cut.
export const isHeldBack = ({ status, outcome }) => status === "accepted" && outcome.action === "kept";

// Rounded down, as in the reasons, so that a confidence under a threshold never seems to reach it.
const confidenceOf = ({ confidence }) => (Math.floor(confidence * 100 + 1e-6) / 100).toFixed(2);

function rowOf(item) {
  if (!rows.has(item)) {
    const row = make("li", "", { className: item.status, role: "option" });
    row.dataset.id = item.id;
    const { start, end } = item;
    row.append(
      make("span", clock(start)), make("b", item.label), make("span", `${(end - start).toFixed(2)} s`),
      make("span", confidenceOf(item), { title: "Confidence" }), make("small", contextOf(item)),
      make("small", outcomeOf(item), { className: isHeldBack(item) ? "held" : "", title: outcomeOf(item) }),
      make("em", item.status === "pending" ? "" : item.status),
    );
    rows.set(item, row);
  }
  return rows.get(item);
}

export function showList(items, current, isOpen) {
  const list = $("list");
  const old = [...list.children];
  if (old.length === items.length && items.every(({ id }, index) => old[index].dataset.id === id)) {
    items.forEach((item, index) => old[index] === rowOf(item) || old[index].replaceWith(rowOf(item)));
  } else {
    list.replaceChildren(...items.map(rowOf));
  }
  for (const item of items) rowOf(item).ariaSelected = item === current ? "true" : null;
  if (current && current.id !== scrolledTo) rowOf(current).scrollIntoView({ block: "nearest" });
  scrolledTo = current?.id;

  const count = (status) => items.filter((item) => item.status === status).length;
  const held = items.filter(isHeldBack).length;
  $("counts").textContent = items.length
    ? `${count("pending")} to decide · ${count("accepted")} accepted${held ? `, ${held} of them not cut` : ""} · ${count("rejected")} rejected`
    : isOpen ? "No fillers found" : "";
  $("current").textContent = current ? `“${current.label}” at ${clock(current.start)}` : "";
  $("details").textContent = current ? [contextOf(current), outcomeOf(current)].filter(Boolean).join(" · ") : "";
  $("details").className = current && isHeldBack(current) ? "held" : "";
  $("force").hidden = !current?.outcome.canForce;
  for (const button of $("labels").children) button.ariaPressed = button.value === current?.label;
}

function shape(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

export function showOverview(items, { from, to, duration }) {
  const x = (seconds) => (1000 * seconds) / (duration || 1);
  const ticks = (status) => items.filter((item) => item.status === status).map(({ start }) => `M${x(start)} 2v6`).join("");
  $("overview").replaceChildren(
    ...["rejected", "accepted", "pending"].map((status) => shape("path", { class: status, d: ticks(status) })),
    shape("rect", { x: x(from), width: x(to - from), height: 10 }),
  );
  $("from").textContent = clock(from);
  $("to").textContent = clock(to);
}
