"""Words and sentences. No Django."""
