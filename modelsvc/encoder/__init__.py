"""A pretrained transformer that reads a whole conversation once, for boundaries and codes alike."""
