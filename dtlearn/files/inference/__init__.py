"""Inference of column types and roles from text cells."""
