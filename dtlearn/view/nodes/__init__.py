"""The nodes and edges of a tree diagram, in each node style."""
