"""The commands behind the keys and menus."""
