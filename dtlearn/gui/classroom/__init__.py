"""The mode in which students select the splits."""
