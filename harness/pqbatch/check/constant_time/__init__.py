"""Shows that secrets decide no branch, address or division, or says where they do."""
