"""Pruners, one in each module."""
