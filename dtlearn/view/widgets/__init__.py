"""Bars, charts and other parts that several scenes use."""
