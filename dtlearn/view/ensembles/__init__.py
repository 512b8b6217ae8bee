"""Presentation of ensembles and their steps."""
