"""Files of vectors and models, and writing them safely."""
