"""Runs the MCP SDK's coroutines on the request's own thread.

asgiref's bridge starts a thread and an event loop for each request, and crosses between threads four times.
Here each thread keeps one loop, which stands still while a tool runs, since Django refuses queries under a
running loop.
"""

import asyncio
import threading
import weakref
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.loop: asyncio.AbstractEventLoop | None = None
        self.calls: list[tuple[Callable[[], Any], asyncio.Future[Any]]] = []


_thread = _PerThread()


def run(coroutine: Coroutine[Any, Any, T]) -> T:
    if _thread.loop is None:
        _thread.loop = asyncio.new_event_loop()
        weakref.finalize(threading.current_thread(), _thread.loop.close)
    loop = _thread.loop
    task = loop.create_task(coroutine)
    finished: list[object] = []
    task.add_done_callback(lambda done: (finished.append(done), loop.stop()))
    while not finished:
        loop.run_forever()
        while _thread.calls:
            _answer(*_thread.calls.pop(0))
    return task.result()


async def outside(function: Callable[[], T]) -> T:
    """From a coroutine under `run`: call a function that uses the database."""
    loop = asyncio.get_running_loop()
    answer: asyncio.Future[T] = loop.create_future()
    _thread.calls.append((function, answer))
    loop.stop()
    return await answer


def _answer(function: Callable[[], T], answer: asyncio.Future[T]) -> None:
    if answer.cancelled():
        return
    try:
        answer.set_result(function())
    except Exception as error:  # It is raised again in the coroutine that waits.
        answer.set_exception(error)
