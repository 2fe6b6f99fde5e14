"""Finds what is worth remembering in a conversation. Only `storing` imports Django."""

from .conversation import Conversation, extract
from .findings import Finding

__all__ = ["Conversation", "Finding", "extract"]
