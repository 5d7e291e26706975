"""Add a paragraph after a locator."""

from veriharness_plugins.toolkit.office_text.commands import add_paragraph_command

add_paragraph_command()
