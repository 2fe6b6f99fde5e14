"""Imports: from files to memories, and keeping the two in step when the files are imported again.

A reader in `connectors.formats` makes a `Document` of each file, with an `Entry` for each memory in it. Then:

- `surveying` compares the list of files with the last import's, to tell a renamed file from a deleted one.
- `ledger` loads the `ImportedEntry` rows, which say what memory each entry became last time.
- `pairing` matches today's entries with those rows.
- `scribe` writes each difference. `imprints` lets it merge the file's edit with one made in Hippocampus.

To *feed* a source is to import a repository with `--follow`. A *slot* is an entry's place in its file.
`reading` and `report` run on the client too, and never import Django.
"""
