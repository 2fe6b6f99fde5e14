"""The memories themselves: models, the access rule, actions, search and the mirror."""

from memories.moved import keep_old_paths

keep_old_paths()
