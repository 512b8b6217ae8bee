"""Read tables, and read and write tree and session files."""
