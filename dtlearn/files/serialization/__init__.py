"""The JSON formats of trees, ensembles and sessions."""
