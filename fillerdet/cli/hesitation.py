"""`fillerdet hesitation`"""

from pathlib import Path
from typing import Any

import click

import fillerdet
from fillerdet.audio.finding import recordings_in
from fillerdet.cli.messages import Console
from fillerdet.cli.options import (
    audio_argument,
    check_output,
    delivered,
    examples,
    format_of,
    input_files,
    speaker_options,
    targets_for,
)
from fillerdet.core.errors import FillerdetError
from fillerdet.core.media import MediaInfo
from fillerdet.formats.labels.eaf import eaf_with_tiers
from fillerdet.formats.labels.rating_writers import RATING_TIER, rating_tiers, ratings_text
from fillerdet.formats.labels.textgrid import textgrid_with_tiers
from fillerdet.formats.output import check_tiers_free, is_folder
from fillerdet.runtime.files import holds_data
from fillerdet.runtime.progress import ignore

TIER_WRITERS = {"textgrid": (".TextGrid", textgrid_with_tiers), "eaf": (".eaf", eaf_with_tiers)}
LISTINGS = ("table", "csv", "tsv", "json", *TIER_WRITERS)


@click.command(
    epilog=examples(
        "hesitation talk.wav",
        "hesitation talk.wav -o talk.TextGrid",
        "hesitation readings/ --spans sentences.csv --features -o rated.csv",
    )
)
@audio_argument
@click.option("--spans", metavar="PATH", help="Rate these stretches: a label file, or a table of file, start and end.")
@click.option("--tier", "tiers", multiple=True, metavar="NAME", help="The tier of --spans. By default all.")
@click.option("--model", metavar="DIR", help="A folder that `train --task hesitation` wrote.")
@click.option("--features", is_flag=True, help="Add what was measured, each also relative to the speaker's habits.")
@click.option(
    "--format",
    type=click.Choice(LISTINGS, case_sensitive=False),
    help="By default from the extension of -o, or else table.",
)
@click.option("-o", "--output", metavar="PATH", help="A file, or a folder for several TextGrids or EAFs.")
@speaker_options
@click.option("--overwrite", is_flag=True, help="Replace a file. In a TextGrid or an EAF, only the tier hesitation.")
def hesitation(audio: tuple[str, ...], format: str | None, output: str | None, overwrite: bool, **options: Any) -> None:
    """Rate each chunk of speech from -3 (sure) to 3 (very hesitant)."""
    from fillerdet.audio.media import stated_seconds

    inputs = input_files(audio, options["spans"], options["speakers"], options["model"])
    if output and Path(output).suffix[1:].lower() not in LISTINGS:
        check_output(output, True, inputs)
    format, paths = format_of(output, format, LISTINGS), recordings_in(audio, ignore)
    targets = tier_files(paths, output, TIER_WRITERS[format][0]) if format in TIER_WRITERS else {}
    for target in filter(None, targets.values() or [output]):
        if targets and holds_data(Path(target)):
            check_tiers_free(Path(target), format, RATING_TIER, overwrite)
        else:
            check_output(target, overwrite, inputs)
    with Console() as console:
        records = fillerdet.hesitation(audio, **options, **console.callbacks)
        if not targets and (records or not console.failed):
            console.finish(delivered(ratings_text(records, format), output, overwrite))
        for path, file in targets.items():
            if (own := [record for record in records if record["file"] == path]) or not console.failed:
                existing = Path(file) if file and holds_data(Path(file)) else None
                media = MediaInfo(path, max([stated_seconds(path), *(record["end"] for record in own)]))
                text = TIER_WRITERS[format][1](media, rating_tiers(own), RATING_TIER, existing)
                console.finish(delivered(text, file, overwrite or bool(existing)))


def tier_files(paths: list[str], output: str | None, suffix: str) -> dict[str, str | None]:
    if len(paths) > 1 and not (output and is_folder(output, len(paths))):
        raise FillerdetError(f"a {suffix} file holds one recording; give -o a folder for all {len(paths)}")
    return targets_for(paths, output, suffix)
