"""Renderers that write scenes as image, SVG and PDF files."""
