"""Reusable Tk widgets and text rendering."""
