"""Settings for the whole suite."""

import pytest

pytest.register_assert_rewrite("training_samples", "vector_samples")
