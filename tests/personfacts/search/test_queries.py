import shutil
from math import log

import pytest

from personfacts import locations
from personfacts.errors import UserError
from personfacts.search.keywords import KeywordCounts, contrast, tf_idf
from personfacts.search.queries import queries_for, read_query_words, write_query_words
from personfacts.settings import Settings

SURNAMES = ("Varnack", "Morlock", "Tesk", "Quill", "Thorne", "Brook")


def snippets(category, given, text):
    return [(category, f"{given} {surname}", f"{given} {surname} {text}") for surname in SURNAMES]


def test_tf_idf_is_the_papers_equation():
    assert tf_idf(4, 5, 10, 30) == pytest.approx((1 + log(4)) * log(1 + 30 / 5))


@pytest.mark.parametrize("score", [tf_idf, contrast])
def test_the_pronouns_come_first_and_no_name_comes_at_all(score):
    counts = KeywordCounts(
        snippets("female", "Ysolde", "received her degree") + snippets("male", "Orrin", "received his degree")
    )
    assert counts.ranked(score) == {"female": ["her", "degree", "received"], "male": ["his", "degree", "received"]}


def test_contrast_is_not_misled_by_rare_words_in_a_large_category():
    men = snippets("male", "Orrin", "gave his talk") * 20 + snippets("male", "Zed", "gave a talk on basalt")
    counts = KeywordCounts(men + snippets("female", "Ysolde", "gave her talk on a basalt"))
    assert counts.ranked(tf_idf)["male"][0] != "his"
    assert counts.ranked()["male"][0] == "his"


def words(**settings):
    return [query.words for query in queries_for("Ysolde Varnack", "", Settings(**settings))]


def test_there_is_a_query_for_what_is_asked():
    assert words(attributes=("email", "gender")) == [(), ("her", "his"), ("email", "mail")]
    assert ("her", "his") not in words(gender=False)
    assert len(words()) == len(set(words()))


def test_a_new_categorical_attribute_is_searched_by_its_values_until_words_are_learned(tmp_path):
    rules = shutil.copytree(locations.RULES, tmp_path / "rules")
    shutil.copy(rules / "examples" / "position.mln", rules)
    assert ("engineer", "professor", "researcher", "student") in words(rules=rules)
    write_query_words(rules, {"position": ["faculty", "thesis"]})
    assert {("faculty", "thesis"), ("email", "mail")} <= set(words(rules=rules))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_file_may_be_saved_by_a_spreadsheet(tmp_path, encoding):
    (tmp_path / "queries.tsv").write_text('@format,1,\r\n\r\nEmail,"Mail",\r\n', encoding=encoding)
    assert read_query_words(tmp_path) == {"email": ["mail"]}


def test_a_later_format_is_refused(tmp_path):
    (tmp_path / "queries.tsv").write_text("@format\t2\n")
    with pytest.raises(UserError, match="Upgrade"):
        read_query_words(tmp_path)
