import compileall
import os
from collections import Counter
from importlib.util import find_spec

import pytest

from tests.warm_python.server import use_for_workers
from tests.warm_python.starting import warm_python

# Looking for doctests would import torch, which only the `train` extra brings.
collect_ignore = [] if find_spec("torch") else ["core/truewhite/training"]
collect_ignore.append("tests/hosts/gimp/remote.py")  # it runs inside GIMP


def pytest_configure(config):
    """Among the editors the checkout is read-only, so every Python there would compile it anew."""
    if not hasattr(config, "workerinput"):
        for folder in ("core", "plugin"):
            compileall.compile_dir(config.rootpath / folder, quiet=2)


def pytest_collection_modifyitems(items):
    """Files with many tests go first, so that workers end together. So do two with a few very slow ones."""
    counts = Counter(item.path for item in items)
    items.sort(key=lambda item: (item.path.stem not in ("test_window", "test_preview"), -counts[item.path]))


@pytest.fixture(autouse=True, scope="session")
def warm_workers():
    use_for_workers(warm_python())


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """Tests neither use nor change the cameras that the user has calibrated."""
    monkeypatch.setenv("TRUEWHITE_HOME", os.fspath(tmp_path_factory.mktemp("home")))


@pytest.fixture(autouse=True)
def folder_for_examples(request, monkeypatch):
    """The examples in docstrings read the samples, and write their files into a folder of their own."""
    if isinstance(request.node, pytest.DoctestItem):
        folder = request.getfixturevalue("tmp_path")
        for name in ("sample_images", "sample_data", "core"):
            (folder / name).symlink_to(request.config.rootpath / name)
        monkeypatch.chdir(folder)
