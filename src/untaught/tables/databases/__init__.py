"""SQLite, DuckDB, PostgreSQL and MySQL: rows out of them in batches, and a new table into them."""
