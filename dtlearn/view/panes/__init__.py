"""The scenes of the window's panes."""
