"""Upper limits on the size of a user's problem, checked before any computation."""

from typing import NamedTuple

from .errors import InputError


class Limit(NamedTuple):
    """The limit on one quantity.

    Attributes
    ----------
    maximum : int
        Largest accepted value.
    remedy : str
        What the error message tells the user to do about a larger value.
    """

    maximum: int
    remedy: str


LIMITS = {
    "rows": Limit(200_000, "use a sample of the rows"),
    "features": Limit(1_000, "drop some columns"),
    "cells": Limit(20_000_000, "use fewer rows or columns"),
    "bytes": Limit(500_000_000, "save fewer rows or columns in the file"),
    "classes": Limit(64, "merge some classes"),
    "members": Limit(1_000, "use fewer members"),
    "weights in a member": Limit(5_000, "use fewer hidden nodes or features"),
    "rows × members": Limit(20_000_000, "use fewer rows or members"),
    "(rows + weights) × members × columns": Limit(
        100_000_000, "use fewer rows, members or classes"
    ),
    "members to diagnose": Limit(50_000, "pass a subset of the members"),
    "outputs to diagnose": Limit(500_000_000, "pass fewer rows or members"),
    "seconds of estimated work": Limit(
        10_000, "use fewer rows, members, epochs, recursions or repeats"
    ),
}


def check_limit(quantity: str, count: int) -> None:
    """Check a size against its entry in `LIMITS`.

    Parameters
    ----------
    quantity : str
        Key of `LIMITS`. It is also the unit of `count` in the error message.
    count : int
        Actual size.

    Raises
    ------
    InputError
        If `count` exceeds the limit.
    """
    maximum, remedy = LIMITS[quantity]
    if count > maximum:
        raise InputError(
            f"{count:,} {quantity} are more than the limit of {maximum:,}; {remedy}"
        )
