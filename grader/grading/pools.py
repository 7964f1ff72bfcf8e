"""Where jobs run: in a process for each core, here or on a Dask cluster.

Two jobs never share a process at the same time. Scoring swaps modules, warning filters and `sys.stdout`,
and in some versions of Python even `ast.parse` fails when two threads call it.
"""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from multiprocessing.util import Finalize
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from grader.sandbox.launching import can_fork
from grader.sandbox.settings import SandboxError

SECONDS_TO_CONNECT = 15
JOBS_AHEAD = 2
PYTHONS_GC_THRESHOLD = 700

Item = TypeVar("Item")

_dask_thread = threading.local()


class PoolError(RuntimeError):
    """Says why no more can be graded. What is finished is kept."""


@dataclass(frozen=True)
class Pool:
    submit: Callable[[Callable[[Any], Any], Any], Future[Any]]
    size: int

    def completed(
        self, function: Callable[[Any], Any], items: Iterable[Item], argument: Callable[[Item], Any]
    ) -> Iterator[tuple[Item, Any]]:
        """Each item with its result, in the order in which they finish.

        Only a few arguments exist at a time, so memory does not grow with the class.
        """
        waiting = iter(items)
        running: dict[Future[Any], Item] = {}
        while True:
            for item in islice(waiting, self.size * JOBS_AHEAD - len(running)):
                given = argument(item)
                with _as_pool_error():
                    running[self.submit(function, given)] = item
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                with _as_pool_error():
                    result = future.result()
                yield running.pop(future), result


@contextmanager
def _as_pool_error() -> Iterator[None]:
    try:
        yield
    except SandboxError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.filename:
            raise  # the instructor needs that file's name
        raise PoolError(f"Grading was cut short ({error!r}). Run the same command again to go on.") from error


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local_pool(size: int) -> Iterator[Pool]:
    context = multiprocessing.get_context("fork" if can_fork() else "spawn")
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(size, context, _become_worker) as executor:
        try:
            yield Pool(executor.submit, size)
        except BaseException:
            for process in set(multiprocessing.active_children()) - others:
                process.kill()
            raise


@contextmanager
def dask_pool(address: str) -> Iterator[Pool]:
    try:
        from distributed import Client
    except ImportError as error:
        raise PoolError('--scheduler needs Dask: pip install ".[cluster]" in the checkout.') from error
    try:
        client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PoolError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=SECONDS_TO_CONNECT)
        except TimeoutError as error:
            raise PoolError(f"The Dask scheduler at {address} has no workers.") from error
        submit = partial(client.get_executor(pure=False).submit, _in_own_process)
        yield Pool(submit, sum(client.nthreads().values()))


def _in_own_process(function: Callable[[Any], Any], argument: Any) -> Any:
    """Runs on a Dask worker, each of whose threads keeps a process to work in."""
    if not hasattr(_dask_thread, "executor"):
        # A daemon may have no children, lest they outlive it. Ours end with their parent.
        multiprocessing.current_process().daemon = False
        _dask_thread.executor = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _become_worker)
        # Or a worker that closes would wait for this process to end. Its queues close at priority 10.
        Finalize(None, _dask_thread.executor.shutdown, exitpriority=11)
    try:
        return _dask_thread.executor.submit(function, argument).result()
    except BrokenProcessPool:
        del _dask_thread.executor
        raise


def _become_worker() -> None:
    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl+C means
    threadpool_limits(1)
    gc.freeze()  # or collecting would copy every page that is shared with the parent
    gc.set_threshold(PYTHONS_GC_THRESHOLD)  # a job's garbage holds a whole notebook, and must not pile up
    threading.Thread(target=end_with_parent, daemon=True).start()
