"""For plugin and protocol authors: a scripted model, and the suites that sandboxes and readers must pass."""

import pytest

pytest.register_assert_rewrite(f"{__name__}.reader_suite", f"{__name__}.sandbox_suite")

from veriharness.testing.reader_suite import ReaderSuite  # noqa: E402
from veriharness.testing.sandbox_suite import SandboxSuite  # noqa: E402
from veriharness.testing.scripted import ScriptedModel, call  # noqa: E402

__all__ = ["ReaderSuite", "SandboxSuite", "ScriptedModel", "call"]
