"""Built-in rules. They know no office format: a plugin's reader gets them all."""

from veriharness import Rule, hookimpl
from veriharness_plugins.rules.keeps_base_files import KeepsBaseFiles


@hookimpl(trylast=True)
def veriharness_rules() -> list[Rule]:
    return [KeepsBaseFiles()]
