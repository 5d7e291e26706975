import subprocess
import sys

import veriharness
import veriharness.testing


def test_every_public_name_loads_and_no_other():
    for package in (veriharness, veriharness.testing):
        assert all(getattr(package, name) for name in package.__all__)
    assert not hasattr(veriharness, "Registry")


def test_the_package_and_its_plugins_import_without_the_modules_that_windows_lacks():
    program = """
import sys
sys.modules.update(dict.fromkeys(["fcntl", "grp", "pwd", "resource", "termios"]))
import veriharness.api, veriharness.cli
from veriharness.registry import Registry
assert Registry().warnings == []
"""
    subprocess.run([sys.executable, "-c", program], check=True)
