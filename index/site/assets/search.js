// The home page's search. It scans `catalogRows` in memory, and puts only a page of results in the document.
"use strict";

(() => {
  const pageSize = 48;
  const categoriesAtFirst = 10;
  const shortestWordWithTypo = 4;
  // For a plugin's name, parts' names, keywords, description and parts' descriptions.
  const fieldWeights = [10, 5, 4, 1, 0.5];

  if (typeof catalogRows === "undefined") {
    const link = Object.assign(document.createElement("a"), { href: "all.html", textContent: "List every plugin." });
    document.getElementById("status").append("The catalogue did not load. Reload the page to try again. ", link);
    return;
  }

  /** Lower case without accents, with one space around each word. */
  function fold(text) {
    const plain = /[^\x00-\x7f]/.test(text) ? text.normalize("NFKD").replace(/\p{M}/gu, "") : text;
    return ` ${plain.toLowerCase().replace(/[^\p{L}\p{N}+#]+/gu, " ").trim()} `;
  }

  const wordsOf = (text) => fold(text).split(" ").filter(Boolean);

  const plugins = catalogRows.map(([name, version, category, description, keywords, parts, partWords, holds]) => (
    { name, version, category, description, keywords, parts, partWords, holds, fields: null }
  ));

  function fieldsOf(plugin) {
    const { name, parts, keywords, category, description, partWords } = plugin;
    return (plugin.fields ??= [name, parts, `${keywords} ${category}`, description, partWords].map(fold));
  }

  let vocabulary = null;

  function isOneEditApart(left, right) {
    if (Math.abs(left.length - right.length) > 1) {
      return false;
    }
    let same = 0;
    while (same < left.length && left[same] === right[same]) {
      same++;
    }
    const restsMatch = (skipLeft, skipRight) => left.slice(same + skipLeft) === right.slice(same + skipRight);
    const swapped = left[same] === right[same + 1] && left[same + 1] === right[same];
    return restsMatch(1, 1) || restsMatch(1, 0) || restsMatch(0, 1) || (swapped && restsMatch(2, 2));
  }

  /** The word itself or, if no plugin has it, the known words that are one typo away. */
  function spellingsOf(word) {
    const occursIn = (plugin) => fieldsOf(plugin).some((field) => field.includes(word));
    if (word.length < shortestWordWithTypo || plugins.some(occursIn)) {
      return [word];
    }
    vocabulary ??= [...new Set(plugins.flatMap((plugin) => fieldsOf(plugin).join("").split(" ")))];
    return vocabulary.filter((known) => isOneEditApart(word, known)).slice(0, 20);
  }

  /** A whole word beats a prefix, and a prefix beats the middle of a word, which finds Chinese and Japanese. */
  function scoreWord(fields, word) {
    let score = 0;
    fields.forEach((field, index) => {
      if (field.includes(word)) {
        const closeness = field.includes(` ${word} `) ? 1 : field.includes(` ${word}`) ? 0.7 : 0.25;
        score += fieldWeights[index] * closeness;
      }
    });
    return score;
  }

  /** The plugins with every word or, if there are none, those with some. */
  function search(text) {
    const terms = wordsOf(text).map(spellingsOf);
    if (terms.length === 0) {
      // A withdrawn plugin has no version, and is shown only to those who look for it.
      return { matches: plugins.filter((plugin) => plugin.version), isPartial: false };
    }
    const exactName = fold(text);
    const hits = plugins.map((plugin) => {
      const fields = fieldsOf(plugin);
      const scores = terms.map((spellings) => Math.max(0, ...spellings.map((word) => scoreWord(fields, word))));
      const score = scores.reduce((sum, part) => sum + part, fields[0] === exactName ? 100 : 0);
      return { plugin, score, complete: !scores.includes(0) };
    });
    const complete = hits.filter((hit) => hit.complete);
    const found = complete.length > 0 ? complete : hits.filter((hit) => hit.score > 0);
    const matches = found.sort((left, right) => right.score - left.score).map((hit) => hit.plugin);
    return { matches, isPartial: complete.length === 0 };
  }

  const [query, results, status, widen, more, categories, cardTemplate] =
    ["query", "results", "status", "widen", "more", "categories", "card"].map((id) => document.getElementById(id));
  const address = new URLSearchParams(location.search);
  const view = { category: address.get("category") ?? "", allCategories: false, matches: [], listed: [] };

  const countOf = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

  function cardOf(plugin) {
    const card = cardTemplate.content.cloneNode(true);
    card.querySelector("a").href = `plugins/${encodeURIComponent(plugin.name)}.html`;
    card.querySelector("b").textContent = plugin.name;
    card.querySelector(".version").textContent = plugin.version || "withdrawn";
    card.querySelector(".version").classList.toggle("error", !plugin.version);
    card.querySelector(".about").textContent = plugin.description;
    card.querySelector(".tag").textContent = plugin.category;
    card.querySelector(".skills").textContent = plugin.holds;
    return card;
  }

  function showNextPage() {
    const shown = results.childElementCount;
    results.append(...view.listed.slice(shown, shown + pageSize).map(cardOf));
    more.hidden = results.childElementCount === view.listed.length;
  }

  function chip(label, count, change) {
    const button = document.createElement("button");
    button.append(`${label} `, Object.assign(document.createElement("small"), { textContent: count }));
    button.addEventListener("click", () => {
      Object.assign(view, change);
      show();
      categories.querySelector("[aria-pressed=true]").focus();
    });
    if ("category" in change) {
      button.setAttribute("aria-pressed", change.category === view.category);
    }
    return button;
  }

  function showCategories() {
    const counts = new Map([[view.category, 0]]);
    view.matches.forEach(({ category }) => counts.set(category, (counts.get(category) ?? 0) + 1));
    counts.delete("");
    const ranked = [...counts].sort((left, right) => right[1] - left[1] || left[0].localeCompare(right[0]));
    const shown = ranked.filter(([name], rank) => view.allCategories || rank < categoriesAtFirst || name === view.category);
    categories.replaceChildren(
      chip("All", view.matches.length, { category: "" }),
      ...shown.map(([name, count]) => chip(name, count, { category: name })),
    );
    if (shown.length < ranked.length) {
      categories.append(chip("More…", ranked.length - shown.length, { allCategories: true }));
    }
    categories.hidden = ranked.length === 0;
    // On a phone the chips are one row that scrolls.
    const chosen = categories.querySelector("[aria-pressed=true]");
    categories.scrollLeft = chosen.offsetLeft - (categories.clientWidth - chosen.offsetWidth) / 2;
  }

  function show() {
    view.listed = view.matches.filter((plugin) => !view.category || plugin.category === view.category);
    results.replaceChildren();
    showNextPage();
    showCategories();
    const nothing = plugins.length === 0 ? "Nothing has been published yet." : "No plugin matches. Try other words.";
    const found = countOf(view.listed.length, "plugin");
    const hidden = view.listed.length === 0 ? view.matches.length : 0;
    status.textContent =
      hidden > 0 ? `Nothing matches in the category ${view.category}.`
      : view.listed.length === 0 ? nothing
      : view.isPartial ? `No plugin has all of these words. ${found} with some of them:`
      : found;
    widen.hidden = hidden === 0;
    widen.firstChild.textContent = `Show ${countOf(hidden, "plugin")} from other categories`;
    const filters = Object.entries({ q: query.value, category: view.category }).filter(([, value]) => value);
    history.replaceState(null, "", filters.length > 0 ? `?${new URLSearchParams(filters)}` : location.pathname);
  }

  function runSearch() {
    Object.assign(view, search(query.value));
    show();
  }

  /** Keeps the place in the history's entry, for Back and for a reload. */
  function rememberPlace() {
    const focused = [...results.querySelectorAll("a")].indexOf(document.activeElement);
    history.replaceState({ shown: results.childElementCount, focused, top: scrollY }, "");
  }

  function returnTo(place) {
    while (results.childElementCount < place.shown && !more.hidden) {
      showNextPage();
    }
    results.querySelectorAll("a")[place.focused]?.focus({ preventScroll: true });
    scrollTo(0, place.top);
  }

  /** "/" goes to the search box, and the arrows go from there through the results. */
  function onKey(event) {
    const stops = [query, ...results.querySelectorAll("a")];
    const position = stops.indexOf(document.activeElement);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "/" && position !== 0) {
      query.focus();
      event.preventDefault();
    } else if (step && position >= 0 && !event.isComposing) {
      stops[position + step]?.focus();
      event.preventDefault();
    }
  }

  /** Folds the catalogue in slices after the first paint, so that the first key does not wait for it. */
  function prepare(start) {
    plugins.slice(start, start + 500).forEach(fieldsOf);
    if (start < plugins.length) {
      setTimeout(prepare, 0, start + 500);
    }
  }

  query.value ||= address.get("q") ?? "";
  query.addEventListener("input", runSearch);
  query.form.addEventListener("submit", (event) => {
    event.preventDefault();
    results.querySelector("a")?.focus();
  });
  more.addEventListener("click", () => {
    const firstNew = results.childElementCount;
    showNextPage();
    results.children[firstNew].querySelector("a").focus();
  });
  widen.firstChild.addEventListener("click", () => {
    view.category = "";
    show();
    results.querySelector("a").focus();
  });
  results.addEventListener("focusin", rememberPlace);
  results.addEventListener("click", rememberPlace);
  addEventListener("keydown", onKey);
  const place = history.state;
  runSearch();
  if (place) {
    returnTo(place);
    rememberPlace();
  }
  setTimeout(prepare, 0, 0);
})();
