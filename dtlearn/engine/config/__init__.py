"""Options, method configurations and textbook presets."""
