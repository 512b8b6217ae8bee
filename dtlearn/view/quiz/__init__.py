"""Presentation of the questions that students answer."""
