"""Recalculate every formula, and compare the results with the cached values."""

from veriharness_plugins.toolkit.workbook.recalculate import main

main()
