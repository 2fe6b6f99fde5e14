"""Finding two memories that disagree. `values`, `claims` and `comparing` are rules on text, without Django."""
