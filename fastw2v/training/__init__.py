"""The training core: settings, sampling tables, the walk, its backends and threads."""
