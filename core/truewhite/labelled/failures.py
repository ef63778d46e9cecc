"""Going on past the photos that cannot be used."""

from collections.abc import Callable, Iterable

from truewhite.errors import TruewhiteError


class Failures:
    """Collects error messages, and passes each one to `on_error` at once."""

    def __init__(self, on_error: Callable[[str], object]) -> None:
        self.messages: list[str] = []
        self._on_error = on_error

    def add(self, message: str) -> None:
        self.messages.append(message)
        self._on_error(message)

    def sift[Item](self, items: Iterable[Item | TruewhiteError]) -> list[Item]:
        """The items that are not errors. An error that is raised, rather than yielded, ends the reading."""
        good = []
        try:
            for item in items:
                if isinstance(item, TruewhiteError):
                    self.add(str(item))
                else:
                    good.append(item)
        except TruewhiteError as error:
            self.add(str(error))
        return good

    def fatal(self, message: str) -> TruewhiteError:
        """The error to raise when nothing usable is left. Its traceback lists the failures so far."""
        error = TruewhiteError(message)
        error.__notes__ = list(self.messages)
        return error
