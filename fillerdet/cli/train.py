"""`fillerdet train`"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import fillerdet
from fillerdet.cli.messages import Console, note
from fillerdet.cli.options import corpus_options, examples
from fillerdet.formats.escaping import aligned

if TYPE_CHECKING:
    from fillerdet.training.common.result import TrainingResult

Folder = click.Path(exists=True, file_okay=False)


@click.command(
    epilog=examples(
        "train my-corpus -o my-model",
        "train my-corpus -o my-model --classes like --map este=uh",
        "train large-corpus -o my-model --from none --max-minutes 240",
    )
)
@corpus_options
@click.option("-o", "--output", type=Path, required=True, metavar="DIR", help="The model's folder.")
@click.option("--from", "start", metavar="MODEL|none", help="The model to fine-tune. By default the bundled one.")
@click.option(
    "--max-minutes",
    type=click.FloatRange(0, min_open=True),
    metavar="N",
    help="How long to train. By default 10, 60 from none, 2 for text.",
)
@click.option(
    "--max-steps", type=click.IntRange(1), metavar="N", help="Stop after this many steps, if that comes first."
)
@click.option("--retrain", is_flag=True, help="Let the weights move freely from MODEL's. For large corpora.")
@click.option("--overwrite", is_flag=True, help="Replace a model, or another run's checkpoint, in DIR.")
@click.option("--dry-run", is_flag=True, help="Only print what was understood of the corpus.")
@click.option(
    "--background", type=Folder, help="Has folders noise, music and rooms to mix in. By default CORPUS/background."
)
@click.option(
    "--teacher",
    type=Folder,
    help="Has a larger model's features and scores to imitate, as .npy files for each recording.",
)
@click.option(
    "--language", metavar="CODE", help="Of text. One with no bundled tagger can learn from fluent text alone."
)
@click.option("--fillers", multiple=True, metavar="A,...", help="The filler words of a language that we do not know.")
@click.option(
    "--encoder", metavar="NAME", help="What a new language learns from. By default multilingual MiniLM and XLM-R."
)
@click.option(
    "--rewrite", is_flag=True, help="Of text. Fine-tune a model that can also move words: t5-small, or that of --from."
)
@click.option("--seed", type=click.IntRange(0, 2**32), metavar="N", help="The random seed. By default 0.")
@click.option("--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto")
@click.option(
    "--devices",
    type=click.IntRange(1),
    metavar="N",
    help="GPUs, or CPU processes, on each machine. By default every GPU.",
)
@click.option(
    "--nodes",
    type=click.IntRange(1),
    default=1,
    show_default=True,
    metavar="N",
    help="Machines that run this same command.",
)
@click.option("--workers", type=click.IntRange(0), metavar="N", help="Processes that augment audio for each device.")
def train(corpus: str, output: Path, **options: Any) -> None:
    """Fine-tune a model on a labelled corpus, or train one from nothing. Run it again to resume."""
    with Console() as console:
        result = fillerdet.train(corpus, output, on_progress=console, on_note=note, **options)
        if result.folder:
            from fillerdet.evaluation.hesitation import figures_text

            console.finish(figures_text(result.figures) if result.figures else comparison(result, options["task"]))
            use = {"fillers": "detect AUDIO", "text": "clean TEXT", "hesitation": "hesitation AUDIO"}[options["task"]]
            note(f"Saved. Use it with: fillerdet {use} --model {result.folder}")


def comparison(result: "TrainingResult", task: str) -> str:
    columns = ["before", "after"] if any(gain.before is not None for gain in result.gains.values()) else ["after"]
    rows = [
        [
            "share of pairs exactly right" if group == "exact" else group,
            gain.events,
            *(f"{getattr(gain, column):.3f}" for column in columns),
        ]
        for group, gain in result.gains.items()
    ]
    heading = ("held-out F1", "count") if task == "text" else ("held-out F1, 200 ms collar", "events")
    worse = [group for group, gain in result.gains.items() if gain.after < (gain.before or 0) and group != "exact"]
    warnings = "".join(f"The new model is worse at {group} than the one it started from.\n" for group in worse)
    return (
        aligned([[*heading, *columns], *rows]) + "\n" + warnings if rows else "No labels were held out to score on.\n"
    )
