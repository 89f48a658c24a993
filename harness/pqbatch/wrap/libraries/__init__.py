"""Whole libraries as plug-ins, through adapters of one file for each API."""
