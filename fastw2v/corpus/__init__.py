"""Reading text, and turning it into integers once."""
