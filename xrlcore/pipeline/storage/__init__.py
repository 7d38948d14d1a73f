"""A study's folder: where it is, its manifest, its results' keys, and writing to it."""
