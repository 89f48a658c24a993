"""A run's folder: its columns, the statistics behind them, and writing and reading it."""
