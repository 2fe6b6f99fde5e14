"""How lower layers tell higher ones what happened. `apps.py` lists who listens."""

from django.dispatch import Signal

# These two are sent in this order once a write has committed. A receiver that fails is logged.
# With `memories`, which maps each id to the mirror paths that it has left, and `project_ids`.
write_committed = Signal()
# With `memory_ids`, if there are any.
memories_written = Signal()

# The mirror's writer has moved a file that was edited by hand out of its way.
edit_set_aside = Signal()
