"""Other tools' results as runs: marked as imported and unchecked, and in their own units."""
