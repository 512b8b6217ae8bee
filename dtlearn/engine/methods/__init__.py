"""One module for each method: its source, its defaults and the options that it rejects."""
