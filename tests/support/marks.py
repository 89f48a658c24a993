"""Marks for single cases of a test."""

import pytest


def full(*values):
    """A case that only `make test-full` runs."""
    return pytest.param(*values, marks=pytest.mark.full)
