"""Handouts and their page layout."""
