"""Open a patch into a tree, or save the tree as the patch. See --help."""

from veriharness_plugins.toolkit.patches.rewrite import main

main()
