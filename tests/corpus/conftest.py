import numpy as np
import pytest
import soundfile


@pytest.fixture
def record(tmp_path):
    """Writes a recording of noise into the corpus folder."""

    def record(name, seconds=70):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, np.random.default_rng(0).normal(0, 0.1, int(8000 * seconds)), 8000)
        return path

    return record
