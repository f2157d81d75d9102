"""Paragraphs of Wikipedia biographies whose links are labelled with relations."""

import re
from collections.abc import Iterator, Mapping
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from lxml import html

from personfacts.corpora.corpus import Split
from personfacts.model import Page
from personfacts.scoring.links import Link

RELATIONS = {
    "dateofbirth": ("birth_day", "birth_year"),
    "birthplace": ("birth_place",),
    "occupation": ("job_title",),
    "affiliation": ("member_of", "employer", "executive", "founder", "political_affiliation"),
    "school": ("education",),
    "award": ("award",),
    "nationality": ("nationality",),
    "relatives": ("father", "mother", "son", "daughter", "brother", "sister", "wife", "husband"),
}
_ATTRIBUTE_OF = {relation: attribute for attribute, relations in RELATIONS.items() for relation in relations}


class WikipediaSplit(Split):
    def __init__(self, root: Path, settings: Mapping[str, Any]) -> None:
        path = root / settings["paragraphs"]
        text = path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""
        _, *parts = re.split(r"^url=(\S+)\n", text, flags=re.MULTILINE)
        self._paragraphs: dict[str, list[tuple[str, str, str]]] = {}
        for number, (url, markup) in enumerate(zip(parts[::2], parts[1::2], strict=True), 1):
            # "Ada Lovelace (writer)" and "Ada King, Countess of Lovelace" hold more than a name.
            name = re.sub(r" \(.*|, (?![JS]r\b).*", "", _article(url))
            self._paragraphs.setdefault(name, []).append((f"{path.suffix[1:]}-{number}", url, markup))

    @property
    def names(self) -> list[str]:
        return list(self._paragraphs)

    def pages(self, name: str) -> Iterator[Page]:
        for page, url, markup in self._paragraphs[name]:
            paragraph = _parse(markup)
            links = list(_links(name, page, paragraph))
            for element in paragraph.iter("*"):
                for key in set(element.attrib) - {"href"}:
                    del element.attrib[key]
            labels = {
                attribute: tuple(dict.fromkeys(link.text for link in links if link.attribute == attribute))
                for attribute in RELATIONS
            }
            content = f"<title>{escape(name)}</title>" + html.tostring(paragraph, encoding="unicode")
            yield Page(name, page, content, url=url, title=_article(url), person=_article(url), labels=labels)

    def links(self) -> list[Link]:
        return [
            link
            for name, paragraphs in self._paragraphs.items()
            for page, _, markup in paragraphs
            for link in _links(name, page, _parse(markup))
        ]


def _article(url: str) -> str:
    return unquote(url.rpartition("/wiki/")[2]).replace("_", " ")


def _parse(markup: str) -> Any:
    return html.fragment_fromstring(" ".join(markup.split()), create_parent="p")


def _links(name: str, page: str, paragraph: Any) -> Iterator[Link]:
    for anchor in paragraph.iter("a"):
        if text := anchor.text_content().strip():
            before = "".join("".join([name, *anchor.xpath("preceding::text()")]).split())
            occurrence = before.count("".join(text.split()))
            yield Link(name, page, text, occurrence, _ATTRIBUTE_OF.get(anchor.get("relation", "")))
