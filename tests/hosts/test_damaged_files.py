import numpy as np

from tests.formats import damaged, other_files
from truewhite.errors import TruewhiteError


def test_a_damaged_table_model_profile_or_sidecar_is_read_or_refused_in_one_line(tmp_path):
    rng, outcomes = np.random.default_rng(0), []
    for path, read in other_files(tmp_path).items():
        whole = path.read_bytes()
        read(path)
        for _ in range(25):
            path.write_bytes(data := damaged(whole, rng))
            try:
                read(path)
                outcomes.append("read")
            except TruewhiteError as error:
                outcomes.append("refused")
                assert path.name in str(error) and path.read_bytes() == data
        path.write_bytes(whole)
    assert 0.3 < outcomes.count("refused") / len(outcomes) < 0.9
