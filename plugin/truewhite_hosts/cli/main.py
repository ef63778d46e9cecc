"""The `truewhite` command."""

from functools import cache
from pkgutil import resolve_name

import click

from truewhite_hosts.cli.errors import command_errors

_SECTIONS = {
    "Photos": ["correct", "review", "estimate", "sidecar", "style", "calibrate"],
    "Setting up": ["install", "uninstall", "doctor", "completion"],
    "Measuring colour": ["profile", "lab", "compare", "spectrum"],
    "Research": ["evaluate", "train"],
}
_MODULES = {"uninstall": "install", "doctor": "install", "lab": "convert"}  # the others have their own


class _Commands(click.Group):
    """It holds only the names of its commands, and loads the one that is run."""

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        return _load(name) if name in self.commands else None

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name, _load(name).get_short_help_str(200)) for name in names])


@cache
def _load(name: str) -> click.Command:
    """The command, with its errors told in one line."""
    command: click.Command = resolve_name(f"truewhite_hosts.cli.{_MODULES.get(name, name)}:{name}")
    for each in command.commands.values() if isinstance(command, click.Group) else [command]:
        each.callback = each.callback and command_errors()(each.callback)
    return command


@click.group(
    cls=_Commands,
    commands=[click.Command(name) for names in _SECTIONS.values() for name in names],
    epilog="Exit status: 0 all done, 1 some files failed, 2 wrong usage, 130 interrupted.",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="truewhite", message="truewhite %(version)s")
def main() -> None:
    """The right white balance for RAW, TIFF, JPEG, PNG, HEIC, AVIF, WebP and JPEG XL files.

    \b
    To fix a folder of photos:  truewhite correct FOLDER -o fixed
    To see and adjust them:     truewhite review FOLDER
    For help on a command:      truewhite correct --help
    """
