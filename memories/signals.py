from django.dispatch import Signal

# Sent once a transaction's writes have committed, with `memory_ids`. A receiver that fails is logged.
memories_written = Signal()
