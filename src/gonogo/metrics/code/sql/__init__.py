"""Running generated SQL on a SQLite fixture."""
