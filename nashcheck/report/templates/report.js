const [words, verdict, part, shown, table] = ["words", "verdict", "part", "shown", "table"].map(
  (id) => document.getElementById(id),
);
const claims = [...table.tBodies];
table.classList.add("scripted");

const plain = (text) => ` ${text.toLowerCase().replace(/[\s,.:;()]+/g, " ").trim()} `;

// The first of these searches that finds anything: the phrase in a claim's heading, its words
// there, and its words anywhere in the claim.
function found(query) {
  const hasWords = (text) => query.split(" ").every((word) => plain(text).includes(word));
  const searches = [
    (claim) => plain(claim.dataset.words).includes(query),
    (claim) => hasWords(claim.dataset.words),
    (claim) => hasWords(claim.textContent),
  ];
  return claims.filter(searches.find((search) => claims.some(search)) ?? (() => false));
}

function filter() {
  const matching = found(plain(words.value));
  for (const claim of claims) {
    claim.hidden = !(
      matching.includes(claim) &&
      [claim.dataset.verdict, ""].includes(verdict.value) &&
      [claim.dataset.part, ""].includes(part.value)
    );
  }
  shown.value = `${claims.filter((claim) => !claim.hidden).length} of ${claims.length} claims`;
}

function show(wantedVerdict, wantedPart) {
  words.value = "";
  verdict.value = wantedVerdict;
  part.value = wantedPart;
  filter();
}

function toggle(claim, open) {
  open = claim.classList.toggle("open", open);
  claim.querySelector("button").ariaExpanded = open;
  return open;
}

function reveal(hash) {
  const isTarget = ({ id }) => hash === address(id);
  if (/^#:?key/.test(hash)) document.getElementById("whole-key")?.setAttribute("open", "");
  const claim = claims.find(isTarget);
  if (!claim) return;
  if (claim.hidden) show("", "");
  toggle(claim, true);
  claim.scrollIntoView();
}

const address = (id) => new URL(`#${id}`, location).hash;

words.form.oninput = filter;
words.form.onsubmit = () => false;
window.onhashchange = () => reveal(location.hash);
for (const claim of claims) {
  claim.rows[0].onclick = ({ target }) => {
    if (target.closest("a")) return;
    history.replaceState(null, "", toggle(claim) ? address(claim.id) : "#claims");
  };
}
for (const link of document.querySelectorAll("a[href^='#']")) {
  link.addEventListener("click", () => reveal(address(link.getAttribute("href").slice(1))));
}
for (const count of document.querySelectorAll("[data-show]")) {
  count.onclick = () => show(count.dataset.show, count.dataset.part);
}

// On a large page the proofs' formulas stand as text, and their MathML is packed.
async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const formulas = await new Response(stream).json();
  for (const text of document.querySelectorAll("[data-maths]")) {
    text.outerHTML = formulas[text.dataset.maths];
  }
}

unpack(document.currentScript.dataset.packed);

// A proof's own key is copied from the whole one when it is first opened, to keep the page small.
function fill(ownKey) {
  const uses = (element) => element.dataset.uses.split(" ").filter(Boolean);
  const wanted = new Set(uses(ownKey));
  const list = Object.assign(document.createElement("div"), { className: "key" });
  for (const id of wanted) {
    const entry = list.appendChild(document.getElementById(`key:${id}`).cloneNode(true));
    entry.removeAttribute("id");
    uses(entry).forEach((other) => wanted.add(other));
  }
  ownKey.append(list);
}

for (const ownKey of document.querySelectorAll(".own-key")) {
  ownKey.addEventListener("toggle", () => fill(ownKey), { once: true });
}

const graph = document.getElementById("graph");
const nodes = document.querySelectorAll("#graph a");

function light(id) {
  const near = new Set();
  for (const edge of graph.querySelectorAll("path")) {
    const ends = [edge.dataset.from, edge.dataset.to];
    if (edge.classList.toggle("lit", ends.includes(id))) ends.forEach((end) => near.add(end));
  }
  for (const node of nodes) node.classList.toggle("lit", near.has(node.dataset.id));
  graph.classList.toggle("pointed", near.size > 0);
}

for (const node of nodes) {
  node.onpointerenter = node.onfocus = () => light(node.dataset.id);
  node.onpointerleave = node.onblur = () => light(null);
}
filter();
reveal(location.hash);
