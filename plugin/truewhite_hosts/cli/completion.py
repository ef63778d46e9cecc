"""truewhite completion"""

import click
from click.shell_completion import get_completion_class


@click.command()
@click.argument("shell", type=click.Choice(("bash", "zsh", "fish"), case_sensitive=False))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes commands and options in a shell.

    \b
    bash  truewhite completion bash >> ~/.bashrc
    zsh   truewhite completion zsh >> ~/.zshrc
    fish  truewhite completion fish > ~/.config/fish/completions/truewhite.fish
    """
    completer = get_completion_class(shell)
    assert completer is not None
    click.echo(completer(context.find_root().command, {}, "truewhite", "_TRUEWHITE_COMPLETE").source())
