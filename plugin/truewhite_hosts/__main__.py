"""The `truewhite` command, for the bundle's launchers."""

from truewhite_hosts.cli.main import main

main(prog_name="truewhite")
