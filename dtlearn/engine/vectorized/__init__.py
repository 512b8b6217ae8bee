"""The fast search behind `fit`. Stepping does not use it, and a student need not read it."""
