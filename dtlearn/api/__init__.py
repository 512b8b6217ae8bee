"""The public functions and the public tree."""
