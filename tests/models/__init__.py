"""The schemes in plain Python, independent of the kernels that are held to them."""
