"""The runner and what it describes: the catalog of plug-ins, and untimed calls of them."""
