"""Why a page gives no text."""


class UnreadablePage(Exception):
    """The page is empty, binary or past a limit. The message is the reason shown to the user."""
