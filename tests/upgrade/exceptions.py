"""All that may differ from the release, each with its reason."""

# Modules and names that are gone. All were internals of capture by phrase lists, which kept little of worth
# from real sessions. What `connectors.capture` exports, and its `storing`, are not among them.
REMOVED = {
    f"connectors.capture.{name}": reason
    for reason, names in {
        "Followed a decision from proposal to reversal by its wording. A model judges that now.": (
            "agreements moves options proposals revisions statements"
        ),
        "Added a model's findings to the rules'. `drafting` writes the notes in their place.": "assisted",
        "Guessed which command or sentence had fixed an error.": "errors.fixed_by_commands errors.fixed_by_word",
        "Phrase lists and tests of words that only those modules used.": (
            "cues.commitment cues.exchange cues.reactions cues.rivals cues.speech cues.CLAUSE cues.OPENING "
            "words.is_about_work words.is_informative words.numbers words.rivals words.values"
        ),
    }.items()
    for name in names.split()
}

# Stored values that an upgrade may rewrite, as shell patterns for `app.Model.field`.
REWRITTEN = {
    f"memories.{model}.*": "Derived from the memories, and made again when its format changes."
    for model in ("Document", "Section", "Calibration", "IndexChange", "Examined", "Subject")
}
