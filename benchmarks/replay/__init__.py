"""Real sessions, replayed in order against the notes that earlier ones left."""
