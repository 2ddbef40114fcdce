"""One worker's training: planning examples, choosing their rows, and the arithmetic."""
