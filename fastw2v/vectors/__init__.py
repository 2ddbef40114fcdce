"""Arithmetic on trained vectors: search, pooling and evaluation."""
