"""Sanitizer runs and differential fuzzing of the built-in plug-ins; see docs/testing.md."""
