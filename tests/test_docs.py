import re
from pathlib import Path

import pytest
from dask.distributed import Client

from fillerdet import SAMPLE, FillerdetError, detect

ROOT = Path(__file__).parents[1]


def example(containing):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL)
    names = {}
    exec(next(block for block in blocks if containing in block), names)
    return names


def test_the_first_example():
    assert example("fillerdet.SAMPLE")["detection"] == detect(SAMPLE)


@pytest.mark.slow
def test_the_dask_job_on_a_local_cluster():
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        outcomes = dict(example("dask")["detect_all"](client, [str(SAMPLE), "gone.wav"]))
    assert outcomes[str(SAMPLE)] == detect(SAMPLE)
    assert isinstance(outcomes["gone.wav"], FillerdetError)


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_cutting_example():
    assert example("dry_run")["result"].seconds_removed > 1
