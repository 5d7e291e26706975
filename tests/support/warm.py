"""What the fork server imports."""

import gc

import veriharness.cli.running
import veriharness.testing  # noqa: F401
from veriharness import ModelOptions
from veriharness.registry import Registry

Registry().model("openai/warm-up", ModelOptions(api_base="http://127.0.0.1:9/v1"))
# Or each fork's first collection would touch, and so copy, every page.
gc.freeze()
