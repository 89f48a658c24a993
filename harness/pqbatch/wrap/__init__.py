"""Other people's code, unmodified, as plug-ins."""
