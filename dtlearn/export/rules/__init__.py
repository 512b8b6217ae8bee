"""Rules as tables, Python and SQL."""
