"""The exception that is reported to users without a traceback."""


class InputError(ValueError):
    """An error that the user can fix: an invalid file or setting, a missing program."""
