"""Sanitizer runs and differential fuzzing of the built-in plug-ins; see tests/README.md."""
