"""Change cells in place, and recalculate what depends on them."""

from veriharness_plugins.toolkit.workbook.set_cells import main

main()
