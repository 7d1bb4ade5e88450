"""What the package raises."""


class InputError(ValueError):
    """A wrong argument, scene or file. The message names it, and says what would do."""

    __module__ = "diffdvr"


class MachineError(RuntimeError):
    """The machine failed a job that may be fine: it has no GPU, is out of memory, or its disk is full."""

    __module__ = "diffdvr"


class InputWarning(UserWarning):
    """What the command line shows as a warning: something was assumed or left out, or a run diverged."""

    __module__ = "diffdvr"
