"""An implementation's stack use and code size, and how much of its time is hashing."""
