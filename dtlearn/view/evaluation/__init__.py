"""Presentation of accuracy, error curves and tree comparisons."""
