"""One module for each topic: an answer in words, then charts and tables."""
