// Finds the passages that hold the beginning of every typed word, those with it in their heading first.
(() => {
  const MOST_RESULTS = 40;
  const EXCERPT = 220;
  const box = document.querySelector("input");
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const words = (text) => plain(text).match(/[\p{L}\p{N}]+/gu) ?? [];
  const passages = window.PASSAGES.map((passage) => ({
    ...passage,
    headingWords: words(passage.heading),
    textWords: words(passage.text),
  }));

  function weight(passage, word) {
    const count = (among) => among.filter((other) => other.startsWith(word)).length;
    return 4 * count(passage.headingWords) + Math.log1p(count(passage.textWords));
  }

  function result(passage, word) {
    const item = document.createElement("li");
    const link = Object.assign(document.createElement("a"), { href: passage.address, textContent: passage.heading });
    const chapter = Object.assign(document.createElement("small"), { textContent: ` ${passage.chapter}` });
    const at = Math.max(plain(passage.text).indexOf(word) - EXCERPT / 3, 0);
    const start = at && passage.text.indexOf(" ", at) + 1;
    const excerpt = `${start ? "… " : ""}${passage.text.slice(start, start + EXCERPT).replace(/\S*$/, "")}…`;
    item.append(link, chapter, Object.assign(document.createElement("p"), { textContent: excerpt }));
    return item;
  }

  function search() {
    const asked = words(box.value).slice(0, 12);
    const found = passages
      .map((passage) => ({ passage, weights: asked.map((word) => weight(passage, word)) }))
      .filter(({ weights }) => weights.length && weights.every(Boolean))
      .map(({ passage, weights }) => ({ passage, total: weights.reduce((sum, next) => sum + next) }))
      .sort((first, second) => second.total - first.total);
    const shown = found.slice(0, MOST_RESULTS).map(({ passage }) => result(passage, asked[0]));
    document.querySelector("ol").replaceChildren(...shown);
    const count = found.length === 1 ? "One passage holds" : `${found.length || "No"} passages hold`;
    document.querySelector("[role=status]").textContent = asked.length ? `${count} these words.` : "";
  }

  box.value = new URLSearchParams(location.search).get("q") ?? "";
  box.oninput = search;
  search();
})();
