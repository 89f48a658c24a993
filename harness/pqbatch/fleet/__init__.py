"""More than one machine: submitting the shards of a sweep, and merging and comparing runs."""
