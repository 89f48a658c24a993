"""What any layer may need: paths, files, text, progress, and the cores and memory at hand."""
