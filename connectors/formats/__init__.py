"""Readers of other tools' files. The client and the server share them, so none imports Django."""
