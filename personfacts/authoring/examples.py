"""The examples written in the comment above a rule.

yes: "text" -> value             the rule fires on that value
no:  "text"                      it does not fire
no:  "text" -> value             it does not fire on that value
yes for Alan Turing: "text"      with another person than Ada Lovelace
yes at Harbour College: "text"   with the affiliation that the input gives for them
yes in a snippet: "text"         as a search result instead of a page

The text is HTML, on one line. Quotation marks inside it need no escape.
"""

import re
from dataclasses import dataclass, replace

from mln.errors import Problem
from mln.syntax.program import Program, Rule
from personfacts.model import Page

DEFAULT_PERSON = "Ada Lovelace"

_OPENING = re.compile(r'\s*(yes|no)(?: for ([^:"]+?))?(?: at ([^:"]+?))?( in a snippet)?\s*:\s*', re.IGNORECASE)
_BODY = re.compile(r'["“](.*?)["”]\s*(?:(?:->|→)\s*(\S.*?)\s*)?')


@dataclass(frozen=True)
class Example:
    """`at` is the offset of its line's text in the rule's file."""

    rule: Rule
    fires: bool
    person: str
    text: str
    value: str | None
    at: int
    affiliation: str = ""
    is_snippet: bool = False

    def page(self, page_id: str) -> Page:
        """With a person of its own, so that no rule joins two examples."""
        content, snippet = (None, self.text) if self.is_snippet else (self.text, "")
        return Page(self.person, page_id, content, snippet=snippet, affiliation=self.affiliation, person=page_id)

    def problem(self, message: str) -> Problem:
        return self.rule.statement.problem(message, self.at, code="example")


def description_of(comment: str) -> str:
    """A comment on one line, without its examples."""
    return " ".join(line.strip() for line in comment.splitlines() if not _OPENING.match(line))


def read_examples(program: Program) -> tuple[list[Example], list[Problem]]:
    """The examples of all rules, and the lines that were meant as examples but cannot be read."""
    examples: list[Example] = []
    problems = []
    for rule in program.rules:
        source, at = rule.statement.source, rule.statement.start
        found = []
        for line in reversed(rule.comment.splitlines()):
            if opening := _OPENING.match(line):
                at = max(source.text.rfind(line.strip(), 0, at), 0)
                verdict, person, affiliation, snippet = opening.groups("")
                fires = verdict.lower() == "yes"
                example = Example(rule, fires, person or DEFAULT_PERSON, "", None, at, affiliation, bool(snippet))
                if body := _BODY.fullmatch(line, opening.end()):
                    found.append(replace(example, text=body[1].replace('\\"', '"'), value=body[2]))
                else:
                    problems.append(example.problem('write an example as yes: "text" -> value, or as no: "text"'))
        examples += reversed(found)
    return examples, problems
