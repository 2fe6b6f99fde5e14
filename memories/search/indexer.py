"""Fills in missing vectors."""

import threading


def run(stop: threading.Event) -> None:
    stop.wait()
