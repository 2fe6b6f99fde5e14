"""Keeps services running as forks of this process, which share its memory and its process group."""

import contextlib
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from setproctitle import setproctitle

logger = logging.getLogger(__name__)

_STOP_SECONDS = 8
_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
_LONGEST_PAUSE_SECONDS = 30


@dataclass
class _Service:
    name: str
    run: Callable[[], None]
    pid: int = 0
    # The write end of a pipe. Once it closes, the service and all its descendants exit.
    lifeline: int = -1
    started: float = 0.0
    pause: float = 0.0
    restart_at: float = 0.0


def _exit_when_cut(lifeline: int) -> None:
    def wait() -> None:
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        os.read(lifeline, 1)
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


class Supervisor:
    """Starts each service again when it dies. Killed outright, it leaves no orphans behind."""

    def __init__(self, services: Mapping[str, Callable[[], None]]) -> None:
        self._services = [_Service(name, run) for name, run in services.items()]
        self._stopping = False

    def run(self) -> None:
        for number in _STOP_SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP:  # nohup
                signal.signal(number, self._ask_to_stop)
        while not self._stopping:
            self._reap()
            for service in self._services:
                if not service.pid and not self._stopping and time.monotonic() >= service.restart_at:
                    self._start(service)
            time.sleep(0.2)
        self._stop()

    def _ask_to_stop(self, number: int, frame: object) -> None:
        self._stopping = True

    def _start(self, service: _Service) -> None:
        cut, service.lifeline = os.pipe()
        service.started = time.monotonic()
        sys.stdout.flush()
        service.pid = os.fork()
        if service.pid == 0:
            self._become(service, cut)
        os.close(cut)

    def _become(self, service: _Service, lifeline: int) -> None:
        status = 1
        try:
            for other in self._services:
                if other.lifeline >= 0:
                    os.close(other.lifeline)
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
            setproctitle(f"hippocampus: {service.name}")
            _exit_when_cut(lifeline)
            os.register_at_fork(after_in_child=lambda: _exit_when_cut(lifeline))
            service.run()
            status = 0
        except SystemExit as leaving:
            status = leaving.code if isinstance(leaving.code, int) else 0
        except BaseException:
            logger.exception("The %s process failed", service.name)
        finally:
            os._exit(status)

    def _reap(self) -> None:
        # Any child, since as a container's first process this one inherits orphans too.
        with contextlib.suppress(ChildProcessError):
            while pid := os.waitpid(-1, os.WNOHANG)[0]:
                for service in self._services:
                    if service.pid == pid:
                        self._bury(service)

    def _bury(self, service: _Service) -> None:
        os.close(service.lifeline)
        service.pid, service.lifeline = 0, -1
        now = time.monotonic()
        died_young = now - service.started < 5
        service.pause = min(2 * service.pause + 0.25, _LONGEST_PAUSE_SECONDS) if died_young else 0.25
        service.restart_at = now + service.pause
        if not self._stopping:
            logger.warning("The %s process ended. Starting it again.", service.name)

    def _stop(self) -> None:
        for number, seconds in ((signal.SIGTERM, _STOP_SECONDS), (signal.SIGKILL, 1)):
            for service in self._services:
                if service.pid:
                    os.kill(service.pid, number)
            deadline = time.monotonic() + seconds
            while any(service.pid for service in self._services) and time.monotonic() < deadline:
                time.sleep(0.02)
                self._reap()
