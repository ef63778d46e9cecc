import pytest

from tests.editors import NEW, OLD
from tests.hosts.gimp.driving import started


@pytest.fixture(scope="module")
def gimp2(tmp_path_factory):
    with started(OLD, tmp_path_factory.mktemp("old"), is_warm=True) as gimp:
        yield gimp


@pytest.fixture(scope="module")
def gimp3(tmp_path_factory):
    with started(NEW, tmp_path_factory.mktemp("new"), is_warm=True) as gimp:
        yield gimp


@pytest.fixture(params=["gimp2", "gimp3"], ids=["2.10", "3"])
def gimp(request):
    return request.getfixturevalue(request.param)
