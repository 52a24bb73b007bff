"""The one kind of error that users are meant to see."""


class InputError(ValueError):
    """Bad input. The message is one sentence that names the cause and the cure."""

    def __str__(self) -> str:
        # It may quote half a character, as from an undecodable file name, which nothing can print.
        return super().__str__().encode(errors="backslashreplace").decode()
