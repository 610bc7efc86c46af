"""`fillerdet train`"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fillerdet.cli.messages import Meter, say
from fillerdet.cli.options import corpus_options, open_corpus
from fillerdet.cli.output import print_bytes
from fillerdet.core.errors import FillerdetError
from fillerdet.core.extras import require_extra
from fillerdet.core.labels import group_of
from fillerdet.formats.escaping import aligned

if TYPE_CHECKING:
    from fillerdet.corpus.types import Recording
    from fillerdet.crnn.model import Model

FINE_TUNING_MINUTES, FROM_NOTHING_MINUTES = 10, 60
Folder = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@corpus_options
@click.option("-o", "--output", type=Path, required=True, metavar="DIR", help="The model's folder.")
@click.option("--from", "start", metavar="MODEL|none", help="The model to fine-tune. By default the bundled one.")
@click.option(
    "--max-minutes",
    type=click.FloatRange(0, min_open=True),
    metavar="N",
    help=f"How long to train. By default {FINE_TUNING_MINUTES}, or {FROM_NOTHING_MINUTES} from none.",
)
@click.option(
    "--max-steps", type=click.IntRange(1), metavar="N", help="Stop after this many steps, if that comes first."
)
@click.option("--retrain", is_flag=True, help="Let the weights move freely from MODEL's. For large corpora.")
@click.option("--overwrite", is_flag=True, help="Replace a model, or another run's checkpoint, in DIR.")
@click.option("--dry-run", is_flag=True, help="Only print what was recording_from of the corpus.")
@click.option(
    "--background", type=Folder, help="Has folders noise, music and rooms to mix in. By default CORPUS/background."
)
@click.option(
    "--teacher", type=Folder, help="Has a larger model's features to imitate, as a .npy file for each recording."
)
@click.option("--seed", type=click.IntRange(0, 2**32), default=0, metavar="N")
@click.option("--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto")
@click.option(
    "--devices",
    type=click.IntRange(1),
    metavar="N",
    help="GPUs, or CPU processes, on each machine. By default every GPU.",
)
@click.option("--nodes", type=click.IntRange(1), default=1, metavar="N", help="Machines that run this same command.")
@click.option("--workers", type=click.IntRange(0), metavar="N", help="Processes that augment audio for each device.")
def train(
    corpus_path: Path,
    mapping: tuple[str, ...],
    classes: tuple[str, ...],
    tiers: tuple[str, ...],
    start: str | None,
    max_minutes: float | None,
    dry_run: bool,
    **settings: Any,
) -> None:
    """Fine-tune a model on a labelled corpus, or train one from nothing. Run it again to resume."""
    from fillerdet.corpus.split import with_splits
    from fillerdet.corpus.summary import summarise
    from fillerdet.crnn.model import BUNDLED_MODEL, MODEL_FILES, Model
    from fillerdet.training.settings import TrainingSettings

    folder = BUNDLED_MODEL if start is None else None if start.lower() == "none" else Path(start)
    plan = TrainingSettings(
        start=folder, max_minutes=max_minutes or (FINE_TUNING_MINUTES if folder else FROM_NOTHING_MINUTES), **settings
    )
    before = Model(folder) if folder else None
    if not dry_run:
        require_extra("train", "torch", "pytorch_lightning", "scipy", "safetensors", "onnx", "matplotlib")
        if not plan.overwrite and any((plan.output / name).exists() for name in MODEL_FILES):
            raise FillerdetError(
                f"{plan.output}: holds a model; choose another folder, or add --overwrite to replace it"
            )
    inherited = before.settings.labels if before else ()
    # Lightning starts a copy of this command for each further device.
    tell = say if os.environ.get("LOCAL_RANK", "0") == "0" else lambda text: None
    corpus = with_splits(open_corpus(corpus_path, mapping, (*classes, *inherited), tiers))
    tell(summarise(corpus) + "\n")
    if dry_run:
        return

    from fillerdet.training.fit import fit, is_main_process

    with Meter() as meter:
        held_out = fit(corpus, plan, meter, tell)
    if is_main_process():
        print_bytes(comparison(held_out, corpus.labels, before, Model(plan.output)).encode())
        say(f"Saved. Use it with: fillerdet detect AUDIO --model {plan.output}")


def comparison(held_out: Sequence["Recording"], marked: Sequence[str], before: "Model | None", after: "Model") -> str:
    from fillerdet.evaluation.mistakes import members
    from fillerdet.evaluation.results import evaluate_recordings, thresholds_of, total
    from fillerdet.evaluation.scoring import f1

    models = {name: model for name, model in {"before": before, "after": after}.items() if model}
    with Meter() as meter:
        evaluated = [
            evaluate_recordings(held_out, model, thresholds_of(model.settings), meter) for model in models.values()
        ]
    rows: list[list[object]] = [["held-out F1, 200 ms collar", "events", *models]]
    warnings = []
    for group in dict.fromkeys(map(group_of, marked)):
        totals = [total(each, members(group, after.settings.labels)) for each in evaluated]
        scores = [round(f1(each["right 200ms"], each["false 200ms"], each["reference"]), 3) for each in totals]
        rows.append([group, totals[0]["reference"], *(f"{score:.3f}" for score in scores)])
        if scores[-1] < scores[0]:
            warnings.append(f"The new model is worse at {group} than the one it started from.\n")
    return aligned(rows) + "\n" + "".join(warnings)
