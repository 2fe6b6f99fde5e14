"""Upkeep with the operator's LLM, if there is one. `memories` lies below the connector that speaks to it."""

import logging
from collections.abc import Callable
from typing import Any

from django.conf import settings

from connectors.llm import LLM, LLMError
from hippocampus.settings.environment import env
from memories.models.upkeep import Run
from memories.upkeep import nightly
from memories.upkeep.suggestions import Ask

logger = logging.getLogger(__name__)


def with_llm(start: Callable[[Ask | None], Run]) -> Run:
    """An LLM that fails is named in the report, and the run goes on without it."""
    failures = []

    def ask(system: str, prompt: str, schema: dict[str, Any]) -> dict[str, Any] | None:
        try:
            llm = LLM.configured(settings.DATA_DIR / "llm-spending.db")
            if llm is None:
                raise LLMError("HIPPOCAMPUS_UPKEEP_LLM is on, but HIPPOCAMPUS_LLM names no model.")
            return llm.ask(system, prompt, schema)
        except LLMError as error:
            logger.warning("Upkeep goes on without the LLM: %s", error)
            failures.append("The LLM gave no answer. The server's log has the cause.")
            return None

    run = start(ask if env.bool("UPKEEP_LLM", False) else None)
    if failures:
        run.problems += failures
        run.save()
    return run


def run_nightly() -> None:
    with_llm(nightly.nightly)
