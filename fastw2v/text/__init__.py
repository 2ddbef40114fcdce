"""Text as integers: reading, encoding, counting and matching."""
