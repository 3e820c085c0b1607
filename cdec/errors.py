"""The one error that a user's mistake raises."""


class CdecError(Exception):
    """Bad input or usage. The message is one line: the file, the line, the cause, the cure."""
