"""The steps of a run. Each holds the tree so far and the numbers behind one decision, but no prose."""
