"""The lab for batched post-quantum cryptography."""

__version__ = "0.8.0"
