"""All that may differ from the release, each with its reason. The keys are shell patterns."""

# Modules and names that are gone. What `connectors.capture` exports, and its `storing`, are not among them.
REMOVED = {
    f"connectors.capture.{module}": "Internals of capture by phrase lists, whose work a model now does."
    for module in (
        *("activity", "agreements", "assisted", "commits", "conversation", "cues", "errors", "findings"),
        *("moves", "options", "own_words", "proposals", "revisions", "statements", "words"),
    )
}

# Stored values that an upgrade may rewrite, as `app.Model.field`.
REWRITTEN = {
    f"memories.{model}.*": "Derived from the memories, and made again when its format changes."
    for model in ("Document", "Section", "Calibration", "IndexChange", "Examined", "Subject")
}
