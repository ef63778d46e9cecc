"""What the commands for photos whose light is known have in common."""

import click

from truewhite_hosts.cli.reporting import printable


def tell_error(message: str) -> None:
    click.echo(printable(f"error: {message}"), err=True)
