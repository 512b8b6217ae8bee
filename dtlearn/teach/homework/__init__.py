"""Generates a different small dataset for each student, with questions, an answer key and a marking table."""
