"""Figures of a tree, a pane or a whole run."""
