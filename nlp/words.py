"""Closed classes of English words. Open classes, which users edit, are gazetteers."""

_FUNCTION_WORDS = """
    a an the this that these those some any each every no not all both of in on at to for from by with as into
    about after before during since until between under over through and or but nor if when while where which who whom
    whose what how than then so also i me my we us our you your he him his she her it its they them their there here
    is are was were am be been being has have had do does did will would can could may might shall should
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())
PRONOUN_GENDER = {
    **dict.fromkeys(("he", "him", "his", "himself"), "male"),
    **dict.fromkeys(("she", "her", "hers", "herself"), "female"),
}
FIRST_PERSON = frozenset({"i", "me", "my", "myself"})
