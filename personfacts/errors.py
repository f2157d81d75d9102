"""The one error that the command shows as a message rather than a traceback."""


class UserError(Exception):
    """Something the user can put right. The message gives the value, the cause and the remedy."""
