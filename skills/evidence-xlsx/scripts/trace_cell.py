"""Show the cells that a cell reads, and the cells that read it."""

from veriharness_plugins.toolkit.workbook.trace import main

main()
