"""Built-in rules. They know no office format: a plugin's reader gets them all."""

from typing import TYPE_CHECKING

from veriharness import hookimpl

if TYPE_CHECKING:
    from veriharness import Rule


@hookimpl(trylast=True)
def veriharness_rules() -> list["Rule"]:
    # Imported here, so that reading a file does not load pydantic.
    from veriharness_plugins.rules.keeps_base_files import KeepsBaseFiles
    from veriharness_plugins.rules.no_collateral_damage import NoCollateralDamage
    from veriharness_plugins.rules.no_new_errors import NoNewErrors
    from veriharness_plugins.rules.opens import Opens

    return [KeepsBaseFiles(), Opens(), NoNewErrors(), NoCollateralDamage()]
