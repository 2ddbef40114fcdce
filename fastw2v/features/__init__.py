"""Features for a classifier, from the vectors around a word."""
