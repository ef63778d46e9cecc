"""Writing into an editor's folder of settings, as installing a plug-in does."""

from pathlib import Path

from truewhite.storage.atomic import rewrite


def write_settings_file(path: Path, content: bytes) -> None:
    """Write a file in one step, so that a running editor never reads half of it. A link stays a link.

    >>> write_settings_file(Path("darktable/luarc"), b"-- empty")
    >>> Path("darktable/luarc").read_text()
    '-- empty'
    """
    rewrite(path, content)
    if content.startswith(b"#!"):  # GIMP runs only the plug-ins that are executable
        path.chmod(0o755)
