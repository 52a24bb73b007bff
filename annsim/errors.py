"""The one kind of error that users are meant to see."""


class InputError(ValueError):
    """Bad input. The message is one sentence that names the cause and the cure."""
