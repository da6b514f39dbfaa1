"""The two errors that callers are expected to handle."""


class DataError(ValueError):
    """A user's file or folder cannot be used. The message names it and the cause."""


class MissingInputError(LookupError):
    """An input is absent, so one result cannot be computed while others still can.

    Parameters
    ----------
    what : str
        Completes the phrase "needs ...", as in ``"test ratings"``.
    """

    def __init__(self, what: str) -> None:
        super().__init__(what)
        self.what = what

    def __str__(self) -> str:
        return f"needs {self.what}"
