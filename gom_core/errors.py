"""The one exception whose message is meant for the user."""


class GomError(Exception):
    """Something the user can put right. The message names the cause and the fix."""
