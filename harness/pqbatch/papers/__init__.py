"""Published claims as data, the experiments that test them, and their verdicts."""
