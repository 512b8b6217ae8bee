"""Tables of text cells: cleaning, editing and writing."""
