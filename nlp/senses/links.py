"""Linking a value to WordNet where only one sense fits."""

from nlp.senses.inventory import Sense, WordNet


def link(wordnet: WordNet, value: str, kind: str) -> Sense | None:
    """The one sense of `value` in the class `kind` ("occupation", "place", ...), or None if there are none or several.

    A place may be followed by those that contain it: "Paris, Texas" is sure where "Paris" is not.
    """
    value = " ".join(value.lower().split()).removeprefix("the ")
    name, *containers = [part.strip() for part in value.split(",")] if kind == "place" else [value]
    fitting = [
        sense
        for sense in wordnet.senses(name, "NOUN")
        if kind in sense.classes and {_bare(whole) for whole in containers} <= {_bare(whole) for whole in sense.within}
    ]
    return fitting[0] if len(fitting) == 1 else None


def _bare(name: str) -> str:
    return name.lower().replace(".", "")
