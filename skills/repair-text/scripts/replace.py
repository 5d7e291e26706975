"""Replace exact text, keeping the file's encoding and line ends. See --help."""

from veriharness_plugins.toolkit.patches.replace import main

main()
