"""Formatting of numbers, formulas and trees as text."""
