"""Compilers and binutils, and the recipes by which plug-ins are built again."""
