"""Known-answer tests: NIST's records, made by an implementation or read from a file."""
