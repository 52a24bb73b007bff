"""The one kind of error that users are meant to see."""


class InputError(ValueError):
    """Bad input. The message is one sentence that names the cause and the fix."""

    def __str__(self) -> str:
        # The message may quote an undecodable file name, whose lone surrogates cannot be printed.
        return super().__str__().encode(errors="backslashreplace").decode()
