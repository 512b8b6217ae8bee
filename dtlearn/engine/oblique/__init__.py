"""Oblique trees: MSM-T and OC1."""
