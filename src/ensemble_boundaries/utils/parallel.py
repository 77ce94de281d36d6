"""Thread pools, progress reporting and cancellation, held in a context variable.

A caller enters `execution_context`. Code inside it calls `map_parallel` and
`report_progress` without passing a pool or a callback. Outside any context, work runs
in the calling thread and progress is not reported.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from typing import NamedTuple, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")


class _ExecutionContext(NamedTuple):
    n_threads: int
    pool: ThreadPoolExecutor
    report: Callable[[float], object]
    closed: threading.Event


_current_context: ContextVar[_ExecutionContext | None] = ContextVar(
    "execution_context", default=None
)


def _ignore_progress(work: float) -> None:
    """Discard a progress report."""


@contextmanager
def execution_context(
    n_threads: int = 1, report: Callable[[float], object] = _ignore_progress
) -> Iterator[None]:
    """Set the thread pool and the progress callback for a `with` block.

    BLAS is limited to one thread inside the block. On exit, pending tasks are cancelled
    and running tasks stop at their next `report_progress` call.

    Parameters
    ----------
    n_threads : int, default=1
        Number of threads available to `map_parallel`.
    report : callable, optional
        Called with the `work` of each `report_progress` call, from any thread.
    """
    pool = ThreadPoolExecutor(n_threads)
    context = _ExecutionContext(n_threads, pool, report, threading.Event())
    token = _current_context.set(context)
    try:
        # BLAS would use every core, and its rounding might depend on the core count.
        with _get_threadpool_controller().limit(limits=1, user_api="blas"):
            yield
    finally:
        context.closed.set()
        pool.shutdown(wait=False, cancel_futures=True)
        _current_context.reset(token)


@contextmanager
def progress_scope(work: float) -> Iterator[None]:
    """Report exactly `work` units for this block, and cap nested reports at that total.

    Parameters
    ----------
    work : float
        Total work of the block. Any unreported remainder is reported on normal exit.
    """
    outer_context = _current_context.get()
    if outer_context is None:
        yield
        return
    remaining_work = work

    def report_capped(increment: float) -> None:
        nonlocal remaining_work
        capped_increment = min(remaining_work, increment)
        remaining_work = max(0, remaining_work - increment)
        outer_context.report(capped_increment)

    token = _current_context.set(outer_context._replace(report=report_capped))
    try:
        yield
    finally:
        _current_context.reset(token)
    report_progress(remaining_work)


def report_progress(work: float) -> None:
    """Report completed work. Worker threads also check for cancellation here.

    Parameters
    ----------
    work : float
        Work completed since the last report. The library's unit is one estimated
        nanosecond.

    Raises
    ------
    CancelledError
        If the enclosing `execution_context` has exited, for example after Ctrl-C.
    """
    context = _current_context.get()
    if context is None:
        return
    if context.closed.is_set():
        raise CancelledError
    context.report(work)


def map_parallel(
    function: Callable[[Item], Result], items: Iterable[Item], *, nested: bool = False
) -> list[Result]:
    """Apply `function` to each item, using the current context's thread pool.

    Parameters
    ----------
    function : callable
        Thread-safe function of one item.
    items : iterable
        Arguments of `function`.
    nested : bool, default=False
        Must be True if `function` itself calls `map_parallel`. Such a function mostly
        waits, so it runs in a separate pool and leaves the shared one to the inner
        calls.

    Returns
    -------
    list
        Results, in the order of `items`.
    """
    context = _current_context.get()
    items = list(items)
    if context is None or context.n_threads == 1 or len(items) == 1:
        return [function(item) for item in items]
    pool = ThreadPoolExecutor(context.n_threads) if nested else context.pool
    try:
        # `copy_context` propagates the execution context to the worker thread.
        futures = [pool.submit(copy_context().run, function, item) for item in items]
        return [future.result() for future in futures]
    finally:
        if nested:
            pool.shutdown(wait=False, cancel_futures=True)


@cache
def _get_threadpool_controller() -> ThreadpoolController:
    """Return a cached controller, since creating one takes as long as a small fit."""
    return ThreadpoolController()
