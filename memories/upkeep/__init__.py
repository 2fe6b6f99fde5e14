"""Keeping memories true: outcomes, trust, proof, conflicts and sleep. `docs/upkeep.md` describes it."""
