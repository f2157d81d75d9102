"""`personfacts predicates`."""

from personfacts.commands.options import Rules, settings_from


def predicates(rules: Rules = None) -> None:
    """Print a reference of all predicates, in Markdown."""
    from personfacts.authoring.reference import reference_lines
    from personfacts.rulebook import load_rulebook

    print(*reference_lines(load_rulebook(settings_from(rules=rules).rules)), sep="\n")
