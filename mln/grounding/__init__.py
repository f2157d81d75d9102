"""From a program and its evidence to a ground network, by joins in DuckDB. `database` is the way in."""
