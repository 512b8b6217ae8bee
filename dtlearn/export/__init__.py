"""Renders scenes, trees and rules to files, without the GUI."""
