"""Lessons: Markdown is parsed into pages, whose steps and placeholders the engine then resolves."""
