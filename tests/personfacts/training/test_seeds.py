import pickle

from nlp.lexicon import Lexicon
from personfacts.analysis import Analysed
from personfacts.model import Page
from personfacts.training.privacy import Privacy
from personfacts.training.seeds import SeedCounts, write_seeds

NAMES = ["Nora Halvick", "Tobias Wrenfield", "Kwame Osterley"]


def page_of(name, cues):
    """Mention 0 is the birthplace and has these cues. Twenty other mentions are cued by "near"."""
    rows = [(0, cue) for cue in cues] + [(number, "near") for number in range(21)]
    tables = {"Value": (range(21), ["Duluth", *map(str, range(20))]), "Cue": tuple(zip(*rows, strict=True))}
    return Analysed(Page(name, "1", labels={"birthplace": ("Duluth",)}), "", 21, pickle.dumps(tables))


def test_a_seed_is_telling_general_and_no_name():
    pages = [page_of(name, ["hails", "mary", "halvick", f"only{'x' * number}"]) for number, name in enumerate(NAMES)]
    counts = SeedCounts(pages, Privacy(pages, Lexicon({"female-name": ["Mary"]})))
    assert counts.seeds(NAMES) == {"birthplace": {"hails": 3.0}}
    assert counts.seeds(NAMES[:2]) == {}


def test_writing_seeds_keeps_the_users_own_lines(tmp_path):
    write_seeds(tmp_path, {"award": {"win": 3.0}})
    with (tmp_path / "award.txt").open("a") as file:
        file.write("scoop\n")
    write_seeds(tmp_path, {"award": {"earn": 2.5}})
    assert (tmp_path / "award.txt").read_text().splitlines()[1:] == ["scoop", "earn  # PMI 2.5"]
