"""Chooses threads or a launch shape by measurement, and says what two models make of the sweep."""
