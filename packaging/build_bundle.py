"""Build the bundle for this system, with its own Python: python packaging/build_bundle.py WHEEL FOLDER

Needs micromamba. The result runs from wherever it is unpacked.
"""

import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PYTHON = "3.14"
HERE = Path(__file__).parent
IS_WINDOWS = sys.platform == "win32"
_UNUSED = ("conda-meta", "include", "man", "share/doc", "share/man", "lib/pkgconfig", "lib/python3.*/idlelib")
# The editors start this Python too, and packages of another Python in the home folder must not get in.
_ISOLATION = "import site, sys; sys.path[:] = [path for path in sys.path if path != site.USER_SITE]\n"


def _add_python(prefix: Path, wheel: Path) -> None:
    packages = ["--override-channels", "-c", "conda-forge", f"python={PYTHON}", "pip"]
    subprocess.run(
        ["micromamba", "create", "-y", "-q", "--always-copy", "-p", str(prefix), *packages], check=True
    )
    python = str(prefix / ("python.exe" if IS_WINDOWS else "bin/python3"))
    pip = [python, "-I", "-m", "pip", "-q"]
    subprocess.run(
        [*pip, "install", "--only-binary", ":all:", "--no-warn-script-location", wheel], check=True
    )
    subprocess.run([*pip, "uninstall", "-y", "pip"], check=True)
    packages_folder = prefix / ("Lib" if IS_WINDOWS else f"lib/python{PYTHON}") / "site-packages"
    (packages_folder / "truewhite-bundle.pth").write_text(_ISOLATION)
    for pattern in _UNUSED:
        for folder in prefix.glob(pattern):
            shutil.rmtree(folder)
    # Not checked by the files' times, which unpacking may change.
    compile_ = ["-m", "compileall", "-qq", "-f", "-j", "0", "--invalidation-mode", "unchecked-hash"]
    subprocess.run([python, "-I", *compile_, packages_folder.parent], check=False)


def main() -> None:
    wheel, folder = map(Path, sys.argv[1:])
    name = f"truewhite-{wheel.name.split('-')[1]}-{platform.system()}-{platform.machine()}".lower()
    with tempfile.TemporaryDirectory() as scratch:
        bundle = Path(scratch, "truewhite")
        _add_python(bundle / "python", wheel)
        launcher = "truewhite.cmd" if IS_WINDOWS else "truewhite"
        for source in (HERE / "bundle" / launcher, HERE / "bundle/README.txt", HERE.parent / "LICENSE"):
            shutil.copy(source, bundle)
        archive = str(folder.absolute() / name)
        print(shutil.make_archive(archive, "zip" if IS_WINDOWS else "gztar", scratch, bundle.name))


if __name__ == "__main__":
    main()
