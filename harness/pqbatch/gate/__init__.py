"""The regression gate: two builds of the same plug-ins, checked and measured in pairs."""
