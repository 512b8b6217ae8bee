"""The lesson pane and its controller."""
