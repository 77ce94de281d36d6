"""Import TensorFlow lazily, and run compiled functions on the CPU.

Functions run in private sessions, so the user's device and thread settings are
unchanged.
"""

from __future__ import annotations

import gc
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

NestedArrays: TypeAlias = Any
"""An array or a tensor, or arbitrarily nested tuples of them."""
ArrayFunction = Callable[..., NestedArrays]

_MAX_CACHE_ENTRIES = 24

_lock = threading.Lock()
# LRU cache from (function, argument shapes) to the compiled programs that no thread is
# running. The most recently used entry is last.
_program_cache: dict[object, list[ArrayFunction]] = {}
# ID of the process in which TensorFlow first ran. A forked child inherits the value.
_initial_pid: int | None = None

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
# Give each session its own thread pool. Otherwise our first session would set the size
# of the global pool, which the user's code shares.
os.environ.setdefault("TF_OVERRIDE_GLOBAL_THREADPOOL", "1")


@contextmanager
def _set_environment_default(name: str, value: str) -> Iterator[None]:
    """Set an environment variable within the block, unless it is already set."""
    was_unset = name not in os.environ
    os.environ.setdefault(name, value)
    try:
        yield
    finally:
        if was_unset:
            os.environ.pop(name, None)


@cache
def _import_tensorflow() -> object:
    # Selecting a Keras package that is not installed makes TensorFlow skip an import
    # that takes a second. `tf.keras` still works afterwards.
    use_legacy_keras = "0" if find_spec("tf_keras") else "1"
    with _set_environment_default("TF_USE_LEGACY_KERAS", use_legacy_keras):
        import tensorflow
    return tensorflow


class _LazyTensorFlow:
    """Proxy that defers the import, which takes seconds and only training needs."""

    def __getattr__(self, name: str) -> object:
        return getattr(_import_tensorflow(), name)


if TYPE_CHECKING:
    import tensorflow as tf
else:
    tf = _LazyTensorFlow()


def run_compiled(function: ArrayFunction, *arguments: NestedArrays) -> NestedArrays:
    """Run a TensorFlow function on NumPy arrays, in the calling thread.

    Parameters
    ----------
    function : callable
        Hashable function of tensors. It is compiled and cached for each combination of
        argument shapes and dtypes.
    *arguments : ndarray or nested tuples of ndarray
        Arguments of `function`.

    Returns
    -------
    ndarray or nested tuples of ndarray
        The result of `function`.

    Raises
    ------
    RuntimeError
        If the process was forked after TensorFlow first ran.
    """
    # Check before acquiring the lock, which a forked child may have inherited locked.
    _check_not_forked()
    with _lock:
        _initialise_once()
        arrays = tf.nest.flatten(arguments)
        signature = tuple((array.shape, array.dtype) for array in arrays)
        idle_programs = _get_idle_programs(key=(function, signature))
        # A session has one worker, so sharing a program would serialise the threads.
        if idle_programs:
            program = idle_programs.pop()
        else:
            program = _build_program(function, arguments)
    results = program(*arrays)
    idle_programs.append(program)
    return results


def make_session_config() -> tf.compat.v1.ConfigProto:
    """Create the configuration of a single-threaded CPU session.

    GPUs are disabled because they are slow on small float64 problems.
    """
    config = tf.compat.v1.ConfigProto(
        device_count={"GPU": 0},
        intra_op_parallelism_threads=1,
        inter_op_parallelism_threads=-1,  # Operations run in the caller's thread.
    )
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    return config


def _check_not_forked() -> None:
    if _initial_pid is not None and _initial_pid != os.getpid():
        raise RuntimeError(
            "Cannot train in a process that was forked after TensorFlow ran, because "
            "TensorFlow would hang. Start the process with "
            'multiprocessing.get_context("spawn"), or use n_jobs. Prediction works in '
            "a forked process."
        )


def _initialise_once() -> None:
    """Record the process ID, and make XLA prefer 512-bit vectors.

    With AVX-512 this is a fifth faster, with bit-identical results. XLA reads its flags
    on first use, so a trivial function is compiled while the flag is set.
    """
    global _initial_pid
    if _initial_pid is not None:
        return
    _initial_pid = os.getpid()
    with _set_environment_default("XLA_FLAGS", "--xla_cpu_prefer_vector_width=512"):
        example = np.ones(1)
        negate = _build_program(tf.function(tf.negative, jit_compile=True), (example,))
        negate(example)


def _get_idle_programs(key: object) -> list[ArrayFunction]:
    """Return the cache entry for `key`, evicting the least recently used if full."""
    idle_programs = _program_cache.pop(key, [])
    _program_cache[key] = idle_programs  # Reinsert as the most recently used.
    if len(_program_cache) > _MAX_CACHE_ENTRIES:
        oldest_key = next(iter(_program_cache))
        del _program_cache[oldest_key]
        # Graphs contain reference cycles, so evicted ones would otherwise accumulate.
        gc.collect()
    return idle_programs


def _build_program(
    function: ArrayFunction, example_arguments: NestedArrays
) -> ArrayFunction:
    """Compile `function` for the shapes of `example_arguments`.

    The result takes the flattened arguments. It runs in a session because XLA's
    compiled code is freed with its session, whereas eager calls never free it.
    """

    def make_placeholder(array: NestedArrays) -> tf.Tensor:
        return tf.compat.v1.placeholder(array.dtype, array.shape)

    def call_function(*arguments: NestedArrays) -> NestedArrays:
        return function(*arguments)

    with tf.Graph().as_default() as graph:
        inputs = tf.nest.map_structure(make_placeholder, example_arguments)
        with tf.experimental.function_executor_type("SINGLE_THREADED_EXECUTOR"):
            outputs = tf.function(call_function, autograph=False)(*inputs)
    session = tf.compat.v1.Session(graph=graph, config=make_session_config())
    return session.make_callable(outputs, tf.nest.flatten(inputs))
