"""Presentation of the steps of ITI."""
