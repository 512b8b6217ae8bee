"""Scenes, styles, layout and animation."""
