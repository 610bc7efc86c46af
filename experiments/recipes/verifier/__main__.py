"""Make the bundled verifier, from Whisper base and the bundled CRNN and Whisper classifier. Run it again to resume.

python -m experiments.recipes.verifier DATA WORK
"""

from experiments.recipes.fillers.work import work_from_arguments
from experiments.recipes.verifier.bundle import bundle
from experiments.recipes.verifier.export import current_commit, export
from experiments.recipes.verifier.labels import label
from experiments.recipes.verifier.prepare import prepare
from experiments.recipes.verifier.train import Settings, trained
from experiments.recipes.verifier.transcribe import transcribe


def main() -> None:
    work, commit = work_from_arguments(__doc__), current_commit()
    for stage in (prepare, transcribe, label):
        print(stage.__name__, flush=True)
        stage(work)
    export(trained(work, Settings(), work.folder / "verifier"), work.folder / "model", commit)
    bundle(work, work.folder / "model")


if __name__ == "__main__":
    main()
