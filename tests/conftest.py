"""Settings for the whole suite."""

import io
from types import SimpleNamespace

import pytest
from smart_open import transport

pytest.register_assert_rewrite("training_samples", "vector_samples")


@pytest.fixture
def bucket(monkeypatch):
    """A store of objects in memory, by name, behind the URLs that start with bucket://."""
    objects = {}

    class Upload(io.BytesIO):
        def close(self):
            if not self.closed:
                objects[self.name] = self.getvalue()
            super().close()

    def open_uri(url, mode, transport_params):
        name = url.removeprefix("bucket://")
        if mode == "rb":
            if name not in objects:
                raise OSError("An error occurred (NoSuchKey) when calling GetObject")
            if isinstance(objects[name], Exception):
                raise objects[name]
            return io.BytesIO(objects[name])
        objects[name], upload = b"", Upload()
        upload.name = name
        return upload

    monkeypatch.setitem(transport._REGISTRY, "bucket", SimpleNamespace(open_uri=open_uri))
    return objects
