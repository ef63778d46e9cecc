import pytest

from tests.hosts.darktable.driving import started
from tests.hosts.rendering import WORKFLOWS


@pytest.fixture(scope="module", params=WORKFLOWS)
def darktable(request, tmp_path_factory):
    with started(request.param, tmp_path_factory.mktemp("dark table's"), is_warm=True) as running:
        yield running
