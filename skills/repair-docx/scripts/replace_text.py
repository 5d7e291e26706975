"""Replace text across runs, keeping its formatting."""

from veriharness_plugins.toolkit.office_text.commands import replace_text_command

replace_text_command()
