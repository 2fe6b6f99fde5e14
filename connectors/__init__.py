"""Outside material, turned into proposals."""
