from veriharness.cli import main

main()
