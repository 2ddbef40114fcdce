"""Arithmetic on trained vectors: lookup, search and evaluation."""
