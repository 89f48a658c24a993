"""The lab for batched post-quantum cryptography."""

__version__ = "0.7.0"
