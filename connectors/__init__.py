"""Outside material, turned into proposals."""

from memories.moved import keep_old_paths

keep_old_paths()
