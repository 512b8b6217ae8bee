"""Accuracy and error on training and test data."""
