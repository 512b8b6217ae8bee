"""Text and scenes for each step. This package imports no GUI toolkit."""
