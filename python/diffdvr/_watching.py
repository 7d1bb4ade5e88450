"""Progress, messages and Ctrl-C during a call of the library."""

import inspect
import logging
import warnings
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any

from . import _c
from ._errors import InputWarning

_logger = logging.getLogger("diffdvr")


@dataclass(frozen=True)
class Progress:
    """How far a command has come.

    Attributes:
        done: How many of `units` are done.
        total: How many are planned.
        units: What is counted, such as "updates" or "images".
        seconds: The time since this count began.
        status: What the command line shows beside the count, such as the loss.
    """

    done: int
    total: int
    units: str
    seconds: float
    status: str


def warn(text: str) -> None:
    """In the name of the first caller outside this package."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(text, InputWarning, stacklevel=level)


class Watch:
    """The callback of one call. An exception in it, such as Ctrl-C's, stops the call, and `check` raises it."""

    def __init__(self, progress: Callable[[Progress], object] | None = None) -> None:
        self._raised: list[BaseException] = []
        self._errors: list[str] = []
        listener = _listen(progress, self._errors, self._raised)
        next(listener)
        self.callback = _c.Callback(listener.send)

    def check(self, status: int) -> None:
        if self._raised:
            raise self._raised.pop()
        _c.check(status, self._errors)


def _listen(
    progress: Callable[[Progress], object] | None, errors: list[str], raised: list[BaseException]
) -> Generator[int, Any, None]:
    """A generator, because it wakes inside its `try`.

    Python raises a pending KeyboardInterrupt as soon as it next runs. In a plain function that would be before the
    first statement, where ctypes prints the exception and drops it.
    """
    while True:
        try:
            while True:
                event = (yield len(raised)).contents
                text = event.text.decode(errors="replace")
                if event.kind == _c.PROGRESS and progress and not raised:
                    progress(Progress(event.done, event.total, event.units.decode(), event.seconds, text))
                elif event.kind in (_c.DETAIL, _c.NOTE):
                    _logger.log(logging.INFO if event.kind == _c.NOTE else logging.DEBUG, "%s", text)
                elif event.kind == _c.WARNING:
                    warn(text)
                elif event.kind == _c.ERROR:
                    errors.append(text)
        except GeneratorExit:
            return
        except BaseException as error:
            raised.append(error)
