// The search page. PASSAGES comes from _ext/passages.py; Stemmer and stopwords are Sphinx's.
{
  const WORD = /([\p{L}\p{N}_]+)/u;
  const SNIPPET_LENGTH = 240;
  const stemmer = new Stemmer();
  const stemOf = new Map();

  function stem(word) {
    if (!stemOf.has(word)) stemOf.set(word, stemmer.stemWord(word.toLowerCase()));
    return stemOf.get(word);
  }

  // Splitting on WORD gives words at the odd positions, and what lies between at the even ones.
  function stems(text) {
    const words = text.split(WORD).filter((_, position) => position % 2);
    return words.filter((word) => !stopwords.includes(word.toLowerCase())).map(stem);
  }

  // Three letters or more also match a word's start, so "fig" finds "figure". Numbers are exact.
  const matches = (term, word) => word === term || (word.startsWith(term) && /\D{3}/.test(term));
  const count = (term, words) => words.filter((word) => matches(term, word)).length;
  const hasAll = (terms, words) => terms.every((term) => count(term, words));

  // A query calls a passage by its name if it is part of that name and has the last word:
  // "delay" calls "Annotation delay", but "data" does not call "Data selection".
  function nameScore(passage, terms) {
    const name = stems(passage.name);
    const isCalled = hasAll(terms, name) && terms.includes(name.at(-1));
    return isCalled ? 1000 + terms.length / name.length : 0;
  }

  // Any other passage needs every term, and gains most from having them in its title.
  function textScore(passage, terms) {
    const title = stems(passage.title);
    const all = stems(`${passage.page} ${passage.title} ${passage.prose} ${passage.rest}`);
    const counts = terms.map((term) => count(term, all));
    if (counts.includes(0)) return 0;
    const titleShare = title.filter((word) => terms.includes(word)).length / (title.length || 1);
    const hasPhrase = ` ${all.join(" ")} `.includes(` ${terms.join(" ")} `);
    const isChapterOnIt = /^notebooks[^#]*$/.test(passage.url) && hasAll(terms, title);
    return 10 * titleShare + 8 * isChapterOnIt + 5 * hasPhrase + Math.log1p(Math.min(...counts));
  }

  // Return the passages that match, best first, and each place once.
  function search(terms) {
    const ranked = PASSAGES.map((passage) => ({
      ...passage,
      score: (passage.name ? nameScore : textScore)(passage, terms),
    }))
      .filter(({ score }) => score)
      .sort((a, b) => b.score - a.score);
    return [...Map.groupBy(ranked, ({ url }) => url).values()].map(([best]) => best);
  }

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  // Return text from the first sentence that matches, or from the start if the title does.
  function snippet({ name, title, prose, rest }, terms) {
    const isMatch = (word) => terms.some((term) => matches(term, stem(word)));
    const hasMatch = (text) => text.split(WORD).some(isMatch);
    const sentences = prose.split(/(?<=[.?!]) (?=\p{Lu})/u);
    const first = name || (prose && hasAll(terms, stems(title))) ? 0 : sentences.findIndex(hasMatch);
    let text = sentences.slice(Math.max(first, 0)).join(" ");
    if (first < 0 && hasMatch(rest)) text = rest.split("\n").find(hasMatch);
    if (text.length > SNIPPET_LENGTH) text = text.slice(0, SNIPPET_LENGTH).replace(/\s+\S*$/, " …");
    return text.split(WORD).map((part) => (isMatch(part) ? element("mark", {}, part) : part));
  }

  function result(passage, terms) {
    const link = element("a", { href: passage.url }, passage.title);
    const page = passage.page === passage.title ? "" : element("small", {}, passage.page);
    return element("li", {}, link, page, element("p", {}, ...snippet(passage, terms)));
  }

  const query = new URLSearchParams(location.search).get("q")?.trim();
  if (query) {
    const terms = stems(query.replace(/\b(table|figure|fig)(?=\d)/gi, "$1 "));
    const found = terms.length ? search(terms) : [];
    const summary = `${found.length || "No"} result${found.length === 1 ? "" : "s"} for “${query}”.`;
    for (const input of document.querySelectorAll("input[name=q]")) input.value = query;
    document.getElementById("search-results").append(
      element("p", { role: "status" }, summary),
      element("ul", { className: "search" }, ...found.map((passage) => result(passage, terms))),
    );
  }
}
