"""What every other folder needs of the machine: threads, files, pickles and memory."""
