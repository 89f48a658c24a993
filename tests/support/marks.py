"""Marks for single cases of a test."""

import pytest


def long(*values):
    """A case that `make test` leaves to `make test-long`."""
    return pytest.param(*values, marks=pytest.mark.long)


def full(*values):
    """A case that only `make test-full` runs."""
    return pytest.param(*values, marks=pytest.mark.full)
