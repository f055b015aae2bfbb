const [words, verdict, shown, table] = ["words", "verdict", "shown", "table"].map((id) =>
  document.getElementById(id),
);
const claims = [...table.tBodies];
table.classList.add("scripted");

function filter() {
  const wanted = words.value.toLowerCase().split(/\s+/);
  for (const claim of claims) {
    const matches = wanted.every((word) => claim.dataset.words.includes(word));
    claim.hidden = !matches || ![claim.dataset.verdict, ""].includes(verdict.value);
  }
  shown.value = `${claims.filter((claim) => !claim.hidden).length} of ${claims.length} claims`;
}

function show(wantedVerdict) {
  [words.value, verdict.value] = ["", wantedVerdict];
  filter();
}

function toggle(claim, open) {
  claim.querySelector("button").ariaExpanded = claim.classList.toggle("open", open);
}

function reveal(hash) {
  const claim = claims.find(({ id }) => `#${id}` === decodeURIComponent(hash));
  if (!claim) return;
  if (claim.hidden) show("");
  toggle(claim, true);
  claim.scrollIntoView();
}

words.form.oninput = filter;
words.form.onsubmit = () => false;
window.onhashchange = () => reveal(location.hash);
for (const claim of claims) claim.rows[0].onclick = () => toggle(claim);
for (const count of document.querySelectorAll("[data-show]")) {
  count.onclick = () => show(count.dataset.show);
}
for (const node of document.querySelectorAll("#graph a")) {
  node.onpointerenter = () => {
    for (const edge of document.querySelectorAll("#graph path")) {
      edge.classList.toggle("lit", [edge.dataset.from, edge.dataset.to].includes(node.dataset.id));
    }
  };
}
filter();
reveal(location.hash);
