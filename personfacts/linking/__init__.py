"""Links people and values to what is known outside the pages: WordNet always, and a knowledge base if one is given."""


def check_kb(kb: str | None) -> None:
    """Raises `UserError` if `--kb` names nothing that can be opened. An endpoint is not contacted yet."""
    if kb:
        from personfacts.linking.store import open_store

        open_store(kb)
