"""Opening URLs through smart_open, and keeping their passwords and signatures out of messages."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any
lazy import traceback
lazy from urllib.parse import quote, unquote

lazy import smart_open
lazy from smart_open.transport import get_transport

_WEB_SCHEMES = ("http", "https")
_LOGIN = re.compile(r"(?<=://)(?:[^/@:]*:(?!\d+/).*|[^/]*)@")  # A password may hold a slash.
_QUERY = re.compile(r"(/[^\s'\"?/]*)\?[^\s'\"]*=[^\s'\"]*")  # Also that of a redirection.
# Each service's library has an exception of its own for this, so only the wording is common.
_ABSENCE = re.compile(r"\b404\b|NoSuchKey|BlobNotFound|FileNotFound")


def without_secrets(url: str) -> str:
    """Drop the user, password and query of a URL."""
    return _LOGIN.sub("", url.partition("?")[0], count=1)


def scrubbed(text: str, url: str) -> str:
    """Remove the secrets of `url` from a text, which may quote them in part or re-encoded."""
    text = text.replace(url, without_secrets(url))
    if login := _LOGIN.search(url.partition("?")[0]):
        text = text.replace(login[0], "")
        secret = login[0][:-1].split(":", 1)[-1]
        for form in {secret, quote(secret), unquote(secret)} - {""}:
            text = re.sub(rf"(?<!\w){re.escape(form)}(?!\w)", "***", text)
    return _QUERY.sub(r"\1", text)


@contextmanager
def keeping_secrets(url: str) -> Iterator[None]:
    """Replace an error whose traceback would show the secrets of `url`."""
    try:
        yield
    except Exception as error:
        report = "".join(traceback.format_exception(error, limit=0))
        if scrubbed(report, url) == report:
            raise
        kind = ValueError if isinstance(error, ValueError) else OSError
        raise kind(scrubbed(str(error), url)) from None


def check_transport(url: str, to_write: bool) -> None:
    """Refuse a URL that smart_open does not know, lacks a library for, or cannot write to."""
    scheme, name = url.partition("://")[0].lower(), without_secrets(url)
    if to_write and scheme in _WEB_SCHEMES:
        raise OSError(f"cannot write {name}: the `http` extra only reads; write a local file")
    try:
        get_transport(scheme)
    except NotImplementedError:
        raise OSError(f"cannot open {name}: no URL starts with {scheme}://") from None
    except ImportError as error:
        remedy = str(error).split()[-1]  # Such as smart_open[s3].
        remedy = "fastw2v's `http` extra" if scheme in _WEB_SCHEMES else remedy
        raise ImportError(f"to open {name}, install {remedy}") from None


def open_url(url: str, mode: str) -> IO[bytes]:
    """Open a URL's bytes as they lie. Any failure is an OSError; absence, FileNotFoundError."""
    check_transport(url, to_write=mode == "wb")
    try:
        file: Any = smart_open.open(url, mode, compression="disable")
    except Exception as error:
        name, reason = without_secrets(url), scrubbed(f"{type(error).__name__}: {error}", url)
        is_absent = _ABSENCE.search(reason.replace(name.rpartition("/")[2], ""))
        raise (FileNotFoundError if is_absent else OSError)(
            f"cannot open {name}: {reason}"
        ) from None
    return file  # type: ignore[no-any-return]
