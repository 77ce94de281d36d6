"""Check parallel mapping, progress reporting and cancellation."""

import threading
import time
from concurrent.futures import CancelledError

import pytest

from ensemble_boundaries.utils.parallel import (
    execution_context,
    map_parallel,
    progress_scope,
    report_progress,
)


def test_progress_scope_reports_exactly_its_total():
    reported = []
    with execution_context(report=reported.append):
        for nested_work in (3, 30):
            with progress_scope(10):
                report_progress(nested_work)
    assert reported == [3, 7, 10, 0]


def test_map_parallel_is_concurrent_and_preserves_order():
    barrier = threading.Barrier(2, timeout=30)

    def wait_at_barrier(number):
        barrier.wait()
        return number

    with execution_context(2):
        assert map_parallel(wait_at_barrier, range(6)) == list(range(6))


def test_keyboard_interrupt_cancels_other_threads():
    started = threading.Event()
    stopped = threading.Event()

    def run_task(index):
        if index == 0:
            started.wait(30)
            raise KeyboardInterrupt
        started.set()
        try:
            for _ in range(3000):
                time.sleep(0.01)
                report_progress(0)
        except CancelledError:
            stopped.set()

    with pytest.raises(KeyboardInterrupt), execution_context(2):
        map_parallel(run_task, range(2))
    assert stopped.wait(30)
