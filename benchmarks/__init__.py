"""Benchmarks of dtlearn against other libraries. These are not tests: see docs/speed.md."""
