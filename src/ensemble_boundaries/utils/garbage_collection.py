"""Tune the garbage collector for faster process start-up and exit."""

import atexit
import gc

_ALLOCATIONS_PER_COLLECTION = 50_000


def reduce_gc_frequency() -> None:
    """Raise the garbage collector's threshold, and skip the collection at exit.

    Importing the dependencies creates about a million long-lived objects, which the
    collector would otherwise scan repeatedly. The setting is process-wide, so only
    commands and workflow jobs call this function.
    """
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    atexit.register(gc.freeze)
