"""The `truewhite` command."""

import click

from truewhite_hosts.cli.calibrate import calibrate
from truewhite_hosts.cli.compare import compare
from truewhite_hosts.cli.completion import completion
from truewhite_hosts.cli.convert import lab
from truewhite_hosts.cli.correct import correct
from truewhite_hosts.cli.estimate import estimate
from truewhite_hosts.cli.evaluate import evaluate
from truewhite_hosts.cli.install import doctor, install, uninstall
from truewhite_hosts.cli.options import command_errors
from truewhite_hosts.cli.profile import profile
from truewhite_hosts.cli.sidecar import sidecar
from truewhite_hosts.cli.spectrum import spectrum
from truewhite_hosts.cli.style import style
from truewhite_hosts.cli.train import train

_SECTIONS = {
    "Photos": [correct, estimate, sidecar, style, calibrate],
    "Setting up": [install, uninstall, doctor, completion],
    "Measuring colour": [profile, lab, compare, spectrum],
    "Research": [evaluate, train],
}


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> object:
        with command_errors():
            return super().invoke(context)

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(str(each.name), each.get_short_help_str(200)) for each in commands])


@click.group(
    cls=_Commands,
    commands=[command for commands in _SECTIONS.values() for command in commands],
    epilog="Exit status: 0 all done, 1 some files failed, 2 wrong usage, 130 interrupted.",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="truewhite", message="truewhite %(version)s")
def main() -> None:
    """The right white balance for RAW, TIFF, JPEG and PNG files.

    \b
    To fix a folder of photos:  truewhite correct FOLDER -o fixed
    For help on a command:      truewhite correct --help
    """
