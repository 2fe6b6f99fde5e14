"""Imports. `reading` and `report` run on the client too, and never import Django."""
