"""Proves implementations correct, before they get a time."""
