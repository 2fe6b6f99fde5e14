"""Django's SQLite backend, on a build of SQLite that can load sqlite-vec."""
