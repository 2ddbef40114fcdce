"""Sharing the work of training among threads and MPI ranks."""
