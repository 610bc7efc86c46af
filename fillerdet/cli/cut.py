"""`fillerdet cut`"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from fillerdet.cli.messages import Meter, say
from fillerdet.cli.options import labels_option, method_options, model_option, open_method
from fillerdet.cli.output import distinct_names, is_folder, print_bytes, timeline_options
from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import chosen_labels
from fillerdet.formats.escaping import one_line
from fillerdet.formats.timecode import TimelineOptions
from fillerdet.formats.writers import EDIT_WRITERS

# Tracks of one conversation end within seconds of each other.
SAME_CONVERSATION_SHARE = 0.9


@click.command()
@click.argument("audio", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="PATH",
    help="A media file, a folder for several tracks, or a timeline: .edl, .fcpxml, .xml or .otio.",
)
@click.option(
    "--events",
    multiple=True,
    type=Path,
    metavar="RESULT",
    help="A result, review or label file. By default the recording's review, or else what is detected.",
)
@click.option(
    "--mode", type=click.Choice(["remove", "mute"]), default="remove", help="mute puts room tone in, so nothing moves."
)
@labels_option
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    metavar="T",
    help="The least confidence to cut unreviewed. By default the model's strict one.",
)
@click.option(
    "--force", is_flag=True, help="Cut over music and other sound too, and take any files for one conversation."
)
@model_option
@method_options
@timeline_options
@click.option("--overwrite", is_flag=True, help="Replace files that exist, though never an input.")
def cut(
    audio: tuple[str, ...],
    output: str,
    events: tuple[Path, ...],
    mode: str,
    labels: str | None,
    threshold: float | None,
    force: bool,
    model: str | None,
    fps: str | None,
    timecode: str | None,
    overwrite: bool,
    **method_settings: Any,
) -> None:
    """TrainingRecording the fillers out of a recording. Several files are tracks of one conversation, and stay aligned."""
    from fillerdet.crnn.model import load_model
    from fillerdet.detection.detector import detect, settings_of
    from fillerdet.editing.cut import Cut
    from fillerdet.editing.plan import Target, Track
    from fillerdet.editing.profile import profile_of
    from fillerdet.editing.targets import EventFiles, sure_enough
    from fillerdet.formats.review import review_path

    for path in audio:
        if path == "-" or (os.path.exists(path) and not os.path.isfile(path)):
            raise FillerdetError(f"{path}: cut takes files, as it reads each more than once")
    loaded = load_model(model)
    chosen = chosen_labels(labels, loaded.settings.labels)
    reviews = [] if events else [path for path in map(review_path, audio) if path.exists()]
    given = EventFiles(events or reviews, audio)
    targets = output_files(audio, output, [*audio, *events, *reviews], overwrite)
    unknown = [] if events else [path for path in audio if path not in given.sources]
    method = open_method(method_settings, loaded, audio) if unknown else None
    settings = settings_of(loaded, method)
    for review in reviews:
        say(f"Following the decisions in {one_line(str(review))}")

    tracks, doubtful = [], []
    with Meter() as meter:
        for path in audio:
            meter(f"listening to {Path(path).name}", 0)
            profile = profile_of(path)
            if path not in unknown:
                found = given.targets(path, profile.duration, chosen, lambda note: say(one_line(note)))
            else:
                lowest = min(rule.threshold for rule in settings.rules_for(chosen, None).values())
                detection = detect(
                    path,
                    labels=chosen,
                    threshold=threshold if threshold is not None and threshold < lowest else None,
                    model=loaded,
                    method=method,
                    on_progress=lambda done, total: meter("finding fillers", done / total if total else 0),
                )
                found = [Target(event) for event in detection.events]
            sure, unsure = sure_enough(found, settings.rules, threshold)
            tracks.append(Track(path, profile, [Target(each.event, each.accepted or force) for each in sure]))
            doubtful.append(unsure)
        lengths = [track.profile.duration for track in tracks]
        if min(lengths) < SAME_CONVERSATION_SHARE * max(lengths) and mode == "remove" and not force:
            raise FillerdetError(
                f"these last from {min(lengths):.0f} to {max(lengths):.0f} s, unlike tracks of one conversation; "
                "cut each by itself, or add --force if they do start together"
            )
        planned = Cut(tracks, doubtful, remove=mode == "remove")
        if targets[0].suffix.lower() in EDIT_WRITERS:
            lines = planned.write_timeline(targets[0], TimelineOptions(fps, timecode))
        else:
            lines = planned.write_media(targets, meter)
    print_bytes("".join(f"{line}\n" for line in lines).encode())


def output_files(audio: Sequence[str], output: str, inputs: Sequence[str | Path], overwrite: bool) -> list[Path]:
    from fillerdet.editing.render import container_for

    if is_folder(output, len(audio)):
        targets = [
            Path(output, name + Path(path).suffix) for name, path in zip(distinct_names(audio), audio, strict=True)
        ]
    elif len(audio) == 1 or Path(output).suffix.lower() in EDIT_WRITERS:
        targets = [Path(output)]
    else:
        raise FillerdetError(f"{output}: {len(audio)} tracks need a folder, or a timeline such as .fcpxml")
    for target in targets:
        if target.suffix.lower() not in EDIT_WRITERS:
            container_for(target)
        if target.is_file() and any(os.path.exists(each) and target.samefile(each) for each in inputs):
            raise FillerdetError(f"{target}: is an input, so it is not replaced")
        if target.is_file() and not overwrite:
            raise FillerdetError(f"{target}: exists; add --overwrite to replace it")
    return targets
