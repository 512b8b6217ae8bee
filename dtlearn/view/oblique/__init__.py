"""Presentation of the steps of MSM-T and OC1."""
