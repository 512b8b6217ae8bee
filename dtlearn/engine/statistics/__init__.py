"""Sampling and significance tests."""
