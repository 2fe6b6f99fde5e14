"""Taking the mirror's files into the database. `memories.mirror` writes them."""
