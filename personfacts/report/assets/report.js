"use strict";
// Text from pages reaches the document only as text nodes, through `make`. personfacts/report/data.py has the layout.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const rules = new Map(data.rules.map((rule) => [rule.name, rule]));
const pagesOfName = new Map(data.names.map((entry) => [entry.name, new Map(entry.pages.map((p) => [p.id, p]))]));
const pageOf = (name, id) => pagesOfName.get(name)?.get(id);
const LABELS = new Map([["dateofbirth", "born"], ["othername", "other name"]]);
const NOT_RULES = new Map([
  ["correction", "The corrections file says so."],
  ["given-person", "The input gives both pages the same person."],
  ["random-walk", "The pages are close in the graph of their attributes and social links."],
]);
const OUTCOMES = { right: "right", wrong: "wrong", missed: "missed", rejected: "rightly left out" };

function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.className = classes.join(" ");
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}
const set = Object.assign;
const button = (classes, onclick, ...children) => set(make(`button.${classes}`, children), { type: "button", onclick });
const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
const percent = (p) => (p >= 0.995 ? ">99%" : p < 0.005 ? "<1%" : `${Math.round(100 * p)}%`);
const signed = (share) => `${share < 0 ? "−" : "+"}${Math.abs(share) >= data.certain ? "∞" : Math.abs(share).toFixed(2)}`;
const joined = (...parts) => parts.flat().filter(Boolean).join(" · ");
const labelOf = (attribute) => LABELS.get(attribute) ?? attribute;
const titleOf = (name, id) => pageOf(name, id)?.title || `page ${id}`;
const outcomeTag = (fact) => fact.outcome && make(`span.tag.${fact.outcome}`, OUTCOMES[fact.outcome]);
const markCurrent = (element, current) => (current ? element.setAttribute("aria-current", "true") : element.removeAttribute("aria-current"));

function address(url) {
  return /^https?:\/\//i.test(url) ? set(make("a", url), { href: url, target: "_blank", rel: "noreferrer noopener" }) : url;
}

// Shows the first items, and further ones on request, so that no list is slow however long it is.
function paged(container, items, show, first, step = 200) {
  let shown = 0;
  const more = button("more", () => {
    const [next] = add(step);
    (next.matches("button") ? next : (next.querySelector("button") ?? next)).focus();
  });
  const last = container.matches("ul") ? make("li", more) : more;
  function add(count) {
    const added = items.slice(shown, shown + count).map(show);
    shown += added.length;
    last.remove();
    more.textContent = `${(items.length - shown).toLocaleString("en")} more`;
    container.append(...added, ...(shown < items.length ? [last] : []));
    return added;
  }
  add(items.length === first + 1 ? first + 1 : first);
  return container;
}

// ---- The panel ----

const panel = byId("panel");
const roomBeside = matchMedia("(min-width: 1100px)");
let trail = [];
let opener = null;

function openPanel(content, from) {
  if (opener) markCurrent(opener, false);
  markCurrent((opener = from), true);
  trail = [];
  const top = from.getBoundingClientRect().top;
  if (!panel.open) roomBeside.matches ? panel.show() : panel.showModal();
  // Making room reflows the page, and what was clicked should stay where it was.
  scrollBy(0, from.getBoundingClientRect().top - top);
  pushPanel(content);
}

function pushPanel(content) {
  if (trail.length) set(trail.at(-1), { scroll: panel.scrollTop, focused: document.activeElement });
  trail.push({ nodes: [...make("div", content).children], scroll: 0 });
  drawPanel();
}

function drawPanel() {
  const { nodes, scroll, focused } = trail.at(-1);
  byId("panel-body").replaceChildren(...nodes);
  byId("back").hidden = trail.length < 2;
  (focused?.isConnected && panel.contains(focused) ? focused : byId("panel-title")).focus({ preventScroll: true });
  panel.scrollTop = scroll;
  centreMark();
}

function centreMark() {
  const mark = panel.querySelector(".page-text mark");
  if (mark) mark.parentElement.scrollTop = mark.offsetTop - mark.parentElement.clientHeight / 2 + 12;
}

function closePanel() {
  if (!panel.open) return;
  const top = opener.getBoundingClientRect().top;
  panel.close();
  scrollBy(0, opener.getBoundingClientRect().top - top);
  markCurrent(opener, false);
  opener.focus({ preventScroll: true });
}

const heading = (above, title) => make("div", make("p.soft", above), set(make("h2", title), { id: "panel-title", tabIndex: -1 }));

byId("close").onclick = closePanel;
byId("back").onclick = () => (trail.pop(), drawPanel());
panel.addEventListener("click", (event) => event.target === panel && event.offsetX < 0 && closePanel());
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && panel.open) {
    event.preventDefault();
    closePanel();
  }
});

// ---- Pages and explanations ----

// Offsets count code points, as Python does, so text is cut as an array of them.
const pointsOf = (part) => (part.points ??= Array.from(part.text));

function pageText(page, chosen) {
  const others = page.facts.map((id) => data.facts[id]).filter((fact) => fact.start !== null);
  const apart = others.filter((fact) => !chosen || fact.end <= chosen.start || fact.start >= chosen.end);
  const spans = [...apart, ...(chosen ? [chosen] : [])].sort((a, b) => a.start - b.start);
  const box = set(make("div.page-text"), { tabIndex: 0, role: "region", ariaLabel: "The page's text" });
  let at = 0;
  const skipTo = (offset) => offset > at && box.append(make("span.gap", `${counted(offset - at, "character")} left out`));
  for (const part of page.parts) {
    const end = part.start + pointsOf(part).length;
    const cut = (from, to) => pointsOf(part).slice(from - part.start, to - part.start).join("");
    skipTo(part.start);
    at = part.start;
    for (const span of spans) {
      if (span.start < at || span.end > end) continue;
      const marked = make(span === chosen ? "mark" : "span.found", cut(span.start, span.end));
      box.append(cut(at, span.start), set(marked, { title: labelOf(span.attribute) }));
      at = span.end;
    }
    box.append(cut(at, end));
    at = end;
  }
  skipTo(page.length);
  return box;
}

function quotation(fact) {
  const holds = (part) => part.start <= fact.start && fact.end <= part.start + pointsOf(part).length;
  const part = fact.start === null ? null : pageOf(fact.name, fact.page)?.parts.find(holds);
  if (!part) return null;
  const cut = (from, to) => pointsOf(part).slice(Math.max(from - part.start, 0), to - part.start).join("");
  const before = fact.start > 60 ? cut(fact.start - 60, fact.start).replace(/^\S*\s/, "…") : cut(0, fact.start);
  const after = cut(fact.end, fact.end + 50).replace(/\s\S*$/, "…");
  return make("small", before, make("mark", cut(fact.start, fact.end)), after);
}

function ruleSource(name) {
  const rule = rules.get(name);
  return rule ? make("div.source", make("p", rule.about), make("pre", rule.text)) : make("p.source.soft", NOT_RULES.get(name) ?? "This is not a rule in the rule files.");
}

function reasonsList({ reasons, others, rest, attribute }) {
  const largest = Math.max(...reasons.map(([, share]) => Math.abs(share ?? 0)).filter((size) => size < data.certain), Math.abs(rest), 1);
  function measure(share) {
    if (share === null) return [];
    const side = share < 0 ? ".against" : "";
    const bar = make(`span${side}`);
    bar.style.width = `${Math.min(50, (50 * Math.abs(share)) / largest)}%`;
    return [make("span.bar", bar), make(`span.share${side}`, signed(share))];
  }
  const rows = reasons.map(([slot, share]) => {
    const [name, evidence] = data.slots[slot];
    const label = make("span", make("span.rule", name), " ", make("small", joined(evidence.filter((_, index) => index !== evidence.indexOf(attribute)))));
    return make("details.reason", make("summary", label, make("small.place", rules.get(name)?.place), measure(share || rules.has(name) ? share : null)), ruleSource(name));
  });
  return make("div", rows, others > 0 && make("div.reason.rest", make("small", counted(others, "smaller contribution")), make("small.place"), measure(rest)));
}

function evidenceOf(fact) {
  const page = pageOf(fact.name, fact.page);
  const where = page
    ? [make("div", make("p", make("b", titleOf(fact.name, fact.page)), " ", make("small", `page ${fact.page}`), " ", outcomeTag(fact)), make("p.soft", address(page.url))),
       fact.start === null && make("p.soft", fact.kind === "inferred" ? "The value is inferred, so it has no place in this text." : "The value has no place in this text."), pageText(page, fact.start === null ? null : fact)]
    : fact.page && make("p.soft", `The text of page ${fact.page} is not in this report. `, outcomeTag(fact));
  const why = fact.reasons.length > 0 && [
    make("h3", `Why ${percent(fact.probability)} `, make("small", "each rule's contribution to the log-odds")),
    reasonsList(fact),
  ];
  return [fact.note && make("p.notice", fact.note), where, why];
}

const factPanel = (fact) => [heading(joined(fact.name, labelOf(fact.attribute)), fact.value), evidenceOf(fact)];

function valuePanel(name, attribute, value, siblings) {
  const facts = value.facts.map((id) => data.facts[id]);
  const shown = make("div");
  shown.style.display = "contents";
  const sources = make("div.chips");
  function choose(fact, chip) {
    for (const other of sources.children) markCurrent(other, other === chip);
    shown.replaceChildren(...make("div", evidenceOf(fact)).children);
    centreMark();
  }
  const source = (fact) => button("chip", (event) => choose(fact, event.currentTarget), fact.page ? `page ${fact.page}` : fact.kind, make("small", percent(fact.probability)));
  paged(sources, facts, source, 6);
  if (facts.length) choose(facts[0], sources.firstChild);
  const rivals = value.conflict ? siblings.filter((other) => other !== value && other.conflict) : [];
  const rival = (other) => button("chip.conflict", () => pushPanel(valuePanel(name, attribute, other, siblings)), other.value, make("small", percent(other.probability)));
  const kind = { inferred: "inferred, not stated", outside: "from a knowledge base" }[value.kind];
  return [
    heading(joined(name, labelOf(attribute)), value.value),
    make("p.soft", joined(`${percent(value.probability)} probable`, kind, value.pages > 0 && `from ${counted(value.pages, "page")}`, value.variants.length > 0 && `also written ${value.variants.join("; ")}`)),
    value.link && make("p.soft", "Linked to ", address(value.link)),
    rivals.length > 0 && make("div.chips", make("span.tag.conflict", "conflicts with"), rivals.map(rival)),
    facts.length > 1 && sources,
    shown,
    !facts.length && value.reasons.length > 0 && [make("h3", "Rules"), reasonsList(value)],
    !facts.length && value.kind === "stated" && make("p.soft", "Its facts are not in this report. See facts.jsonl."),
  ];
}

function caseList(ids) {
  function item(id) {
    const fact = data.facts[id];
    const about = joined(labelOf(fact.attribute), fact.name, fact.page && `page ${fact.page}`, fact.probability !== null && percent(fact.probability));
    return make("li", button("case", () => pushPanel(factPanel(fact)), outcomeTag(fact), make("b", fact.value), make("small", about), quotation(fact)));
  }
  return paged(make("ul.list"), ids, item, 50);
}

function pagePanel(name, id) {
  const page = pageOf(name, id);
  if (!page) return [heading(name, `page ${id}`), make("p.soft", "Its text is not in this report. See pages.jsonl.")];
  return [heading(joined(name, `page ${id}`), titleOf(name, id)), make("p.soft", address(page.url)), set(pageText(page), { className: "page-text tall" }), make("h3", counted(page.facts.length, "fact")), caseList(page.facts)];
}

function mergesPanel(name, profile) {
  // A page with no join of its own shows one that was made to it.
  const turned = (id) => profile.merges.filter((merge) => merge.other === id).slice(0, 1).map((merge) => ({ ...merge, other: merge.page }));
  function mergesOf(id) {
    const own = profile.merges.filter((merge) => merge.page === id);
    return own.length || profile.merges.length === 1 ? own : turned(id);
  }
  const link = (id) => button("link", () => pushPanel(pagePanel(name, id)), titleOf(name, id));
  function why(merge) {
    const shared = new Set(merge.reasons.filter(([, share]) => share > 0).flatMap(([slot]) => data.slots[slot][1]));
    const summary = joined(`${percent(merge.probability)} the same person as page ${merge.other}`, [...shared].slice(0, 3).join(", "));
    return set(make("details.merge", make("summary", summary), reasonsList(merge)), { open: profile.merges.length === 1 });
  }
  const item = (id) => make("li", make("b", link(id)), make("small", joined(`page ${id}`, pageOf(name, id)?.url)), mergesOf(id).map(why));
  return [
    heading(joined(name, `person ${profile.person}`), `Why these ${counted(profile.pageCount, "page")} are one person`),
    make("p.soft", profile.given ? "The input gives them one person." : "The pages are joined in pairs. Open a join to see what each rule adds to its log-odds."),
    paged(make("ul.list"), profile.pages, item, 30),
    profile.pageCount > profile.pages.length && make("p.soft", "The other pages are in profiles.jsonl."),
  ];
}

// ---- Profiles ----

// The rows of .cards are 4 pixels high, and 4 of them make the gap under a card.
const cardSizes = new ResizeObserver((cards) => {
  for (const { target, borderBoxSize: [size] } of cards) target.style.gridRowEnd = `span ${Math.ceil(size.blockSize / 4) + 4}`;
});

function card(name, profile, matches) {
  const best = (wanted) => profile.attributes.find(({ attribute }) => attribute === wanted)?.values[0]?.value;
  function row({ attribute, values, count }) {
    function chip(value) {
      const classes = ["chip", value.probability < 0.5 && "unsure", value.conflict && "conflict"].filter(Boolean).join(".");
      const remark = joined(percent(value.probability), value.pages > 1 && value.kind === "stated" && `×${value.pages}`, value.kind !== "stated" && value.kind);
      return button(classes, (event) => openPanel(valuePanel(name, attribute, value, values), event.currentTarget), value.value, " ", make("small", remark));
    }
    const matching = values.filter((value) => matches(value.value));
    const chips = paged(make("dd"), [...new Set([...matching, ...values])], chip, 5);
    if (values.some((value) => value.conflict)) chips.append(make("span.tag.conflict", "conflict"));
    if (count > values.length) chips.append(make("small", `${count - values.length} more in profiles.jsonl`));
    return [make("dt", labelOf(attribute)), chips];
  }
  const [only] = profile.pages;
  const pages = profile.pageCount > 1
    ? button("link", (event) => openPanel(mergesPanel(name, profile), event.currentTarget), `${counted(profile.pageCount, "page")}: why they were merged`)
    : only !== undefined && button("link", (event) => openPanel(pagePanel(name, only), event.currentTarget), `1 page: ${titleOf(name, only)}`);
  const associates = profile.associates.length > 0 && [make("dt", "named with"), make("dd.soft", profile.associates.join(", "))];
  const article = make(
    "article.card",
    make("h3", name),
    make("p.soft", joined(best("occupation"), best("affiliation")) || (profile.attributes.length ? "" : "No facts were found.")),
    make("dl", profile.attributes.map(row), associates),
    make("footer", pages, profile.link && make("p", address(profile.link))),
  );
  cardSizes.observe(article);
  return article;
}

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function showProfiles(wanted) {
  const query = folded(byId("search").value.trim());
  const matches = (text) => folded(text).includes(query);
  const holds = (profile) => profile.attributes.some(({ values }) => values.some((value) => matches(value.value)));
  const found = data.names
    .map((entry, number) => ({ ...entry, number, profiles: matches(entry.name) ? entry.profiles : entry.profiles.filter(holds) }))
    .filter((entry) => entry.profiles.length);
  const current = found.find((entry) => entry.number === wanted) ?? found[0];
  if (byId("names").dataset.query !== query) {
    const link = (entry) => set(make("a", entry.name, make("span.count", String(entry.profiles.length))), { href: `#profiles/${entry.number}` });
    byId("names").replaceChildren(...found.map(link));
    byId("names").dataset.query = query;
  }
  found.forEach((entry, index) => markCurrent(byId("names").children[index], entry === current));
  cardSizes.disconnect();
  if (!current) return byId("people").replaceChildren(make("h2", query ? "Nothing matches." : "No profiles were found."));
  const cards = (profiles) => paged(make("div.cards"), profiles, (profile) => card(current.name, profile, matches), 60);
  const bare = current.profiles.filter((profile) => !profile.attributes.length);
  const count = `${counted(current.profiles.length, "person", "people")}${query ? " found" : ` in ${counted(current.pages.length, "page")}`}`;
  byId("people").replaceChildren(
    make("h2", current.name, " ", make("small", count)),
    cards(current.profiles.filter((profile) => profile.attributes.length)),
    bare.length ? make("details", make("summary.method", `${counted(bare.length, "person", "people")} with no facts`), cards(bare)) : "",
  );
}

// ---- Tables ----

function sortBy(header) {
  const column = header.cellIndex;
  const isNumber = header.matches(".number");
  const rising = header.ariaSort ? header.ariaSort === "descending" : !isNumber;
  for (const other of header.parentElement.children) other.ariaSort = null;
  header.ariaSort = rising ? "ascending" : "descending";
  const keyOf = (row) => (isNumber ? row.cells[column].dataset.number : row.cells[column].textContent.trim());
  const compare = isNumber ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
  const body = header.closest("table").tBodies[0];
  const [known, blank] = [true, false].map((has) => [...body.rows].filter((row) => Boolean(keyOf(row)) === has));
  body.append(...known.sort((a, b) => (rising ? 1 : -1) * compare(keyOf(a), keyOf(b))), ...blank);
}

function casesPanel(target) {
  const cell = target.closest("td");
  const ids = data.cases[target.dataset.cases];
  const total = Number(cell.dataset.number);
  const column = cell.closest("table").tHead.rows[0].cells[cell.cellIndex].textContent;
  const count = ids.length < total ? `The first ${ids.length.toLocaleString("en")} of ${counted(total, "case")}, most probable first.` : counted(total, "case");
  return [heading(cell.closest("section").firstElementChild.textContent, joined(cell.parentElement.cells[0].textContent, column)), make("p.soft", count), caseList(ids)];
}

document.querySelector("main").addEventListener("click", (event) => {
  const target = event.target.closest("table button");
  if (!target) return;
  const { rule, cases } = target.dataset;
  if (rule) openPanel([heading(rules.get(rule)?.place, rule), ruleSource(rule)], target);
  else if (cases) openPanel(casesPanel(target), target);
  else sortBy(target.closest("th"));
});

byId("rule-filter")?.addEventListener("input", (event) => {
  const query = folded(event.target.value.trim());
  for (const row of byId("table-rules").querySelectorAll("tbody tr")) {
    const name = row.cells[0].textContent;
    row.hidden = !folded(joined(name, Object.values(rules.get(name) ?? {}))).includes(query);
  }
});

// ---- Moving between the parts ----

function route() {
  const [wanted, number] = location.hash.slice(1).split("/");
  const views = [...document.querySelectorAll(".view")];
  const current = views.find((view) => view.dataset.view === wanted) ?? views[0];
  for (const view of views) view.hidden = view !== current;
  for (const link of document.querySelectorAll("header nav a")) markCurrent(link, link.hash === `#${current.dataset.view}`);
  if (current.dataset.view === "profiles") showProfiles(Number(number));
}

byId("search")?.addEventListener("input", route);
addEventListener("hashchange", () => {
  const focused = document.activeElement;
  closePanel();
  route();
  focused.focus({ preventScroll: true });
  const table = byId(`table-${location.hash.split("/")[1]}`);
  table?.focus({ preventScroll: true });
  table ? table.scrollIntoView() : scrollTo(0, 0);
});
route();
document.body.classList.add("ready");
