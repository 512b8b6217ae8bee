"""Immutable data types: data sets, split tests, trees and steps."""
