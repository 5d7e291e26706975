"""Run one command under every rollout's patch, or group the patches. See --help."""

from veriharness_plugins.toolkit.patches.compare import main

main()
