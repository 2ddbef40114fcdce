"""The progress bar."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Advance = Callable[[int], object]


@contextmanager
def progress_bar(shown: bool, total_tokens: int | None) -> Iterator[Advance]:
    """Yield a function that is told how many more tokens have been read."""
    if not shown:
        yield lambda tokens: None
        return
    from tqdm.auto import tqdm

    with tqdm(total=total_tokens, desc="training", unit=" words", unit_scale=True) as bar:
        yield bar.update
