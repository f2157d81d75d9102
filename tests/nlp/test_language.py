import pytest

from nlp.language import is_foreign


@pytest.mark.parametrize(
    "text",
    [
        "Nora Halvick wurde 1974 in Duluth geboren. Sie ist Professorin für Geologie.",
        "Nora Halvick est une géologue née à Duluth. Elle enseigne à Larkmoor.",
        "Nora Halvick nació en Duluth y es profesora en la universidad.",
        "Nora Halvick è nata a Duluth e ha studiato presso Larkmoor.",
        "Нора Хальвик (Nora Halvick) родилась в Дулуте и преподаёт геологию.",
        "Nora Halvick 是一位地质学家，出生于德卢斯，现在在大学任教。",
    ],
)
def test_other_languages(text):
    assert is_foreign(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Nora Halvick\nProfessor\n555-0100\nnora@example.org",
        "Halvick et al. 1999\nvan der Berg et al. 2001\nde la Torre et al. 2004",
        "Иван Рощин was born in Новосибирск.",
        "王芳\nProfessor, Larkmoor University",
        "Sie ist Professorin für Geologie und lebt in Bonn. She is a professor of geology and lives in Bonn.",
    ],
)
def test_english_lists_and_mixed_pages(text):
    assert not is_foreign(text)
