"""Options that several commands share."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar

import click

from fillerdet.audio.finding import comparable_name, distinct_names, files_under, recordings_in
from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import TASKS
from fillerdet.formats.output import is_folder
from fillerdet.formats.stored.ratings import ratings_path
from fillerdet.formats.stored.review import review_path
from fillerdet.formats.stored.words import words_path
from fillerdet.formats.writers import FORMATS
from fillerdet.runtime.files import ASSETS, StrPath, check_free, check_not_input, write_whole
from fillerdet.runtime.progress import ignore

Command = TypeVar("Command", bound=Callable[..., Any])
Confidence = click.FloatRange(0, 1)


def several(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Combine several Click options into one decorator."""
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


def examples(*lines: str) -> str:
    """Format example commands for the end of a command's help, where Click must not wrap them."""
    return "\b\nExamples:\n" + "\n".join(f"  fillerdet {line}" for line in lines)


def max_pause_option(help: str) -> Callable[[Command], Command]:
    return click.option("--max-pause", type=click.FloatRange(0, min_open=True), metavar="SECONDS", help=help)


def bundled_rule(name: str) -> float:
    """Return a threshold of the default method. It reads plain JSON, so that `--help` loads no large library."""
    return json.loads((ASSETS / "model" / "model.json").read_bytes())["verifier"]["fusion"]["rule"][name]


audio_argument = click.argument("audio", nargs=-1, required=True)
overwrite_option = click.option("--overwrite", is_flag=True, help="Replace files that exist, though never an input.")
model_option = click.option(
    "--model", metavar="PATH", help="A folder that `train` wrote. By default the bundled model."
)
labels_option = click.option(
    "--labels",
    metavar="L,...",
    help="Of the sounds uh, um and nonverbal (all), and with words marker, repeat, repair and fragment (words), "
    "and retake. By default uh and um.",
)
threshold_option = click.option(
    "--threshold",
    type=Confidence,
    metavar="T",
    help=f"The least confidence to list. By default the model's own: {bundled_rule('threshold')} for the bundled one.",
)
word_options = several(
    model_option,
    click.option(
        "--transcript",
        metavar="PATH",
        help="Word times that you have: a recogniser's JSON, CTM, TextGrid or EAF, or a folder of them.",
    ),
    click.option(
        "--recogniser",
        metavar="NAME|none",
        help="A TDT, CTC or Whisper model's name or folder. By default Parakeet TDT 0.6B v3.",
    ),
    click.option("--listener", metavar="NAME|none", help="Whisper small's name or folder, for a second opinion."),
)
method_options = several(
    click.option(
        "--method",
        type=click.Choice(["verifier", "crnn", "candidates"], case_sensitive=False),
        help="crnn is faster, and candidates also weighs the words. By default verifier, unless --transcript is given.",
    ),
    word_options,
)
speaker_options = several(
    click.option(
        "--speakers",
        metavar="PATH",
        help="Who speaks when: RTTM, TextGrid, EAF, a transcript, a table, or a folder of them.",
    ),
    click.option(
        "--conversation/--separate",
        default=None,
        help="Whether the files are tracks of one conversation. By default their sound tells.",
    ),
)
translation_options = several(
    click.option(
        "--translator", metavar="NAME", help="Translate the clean text, by a model's Hugging Face name or folder."
    ),
    click.option("--to", metavar="CODE", help="The language to translate to, such as de."),
)
plan_options = several(
    click.option(
        "--force",
        is_flag=True,
        help="Cut over music and a file's other channels too, and take the files for one conversation.",
    ),
    click.option(
        "--protect", multiple=True, metavar="FROM-TO|PATH", help="Leave this stretch alone, or those in a label file."
    ),
    click.option(
        "--remove", multiple=True, metavar="FROM-TO|PATH", help="Cut this stretch too, or those in a label file."
    ),
)
events_option = click.option(
    "--events",
    multiple=True,
    metavar="PATH",
    help="A result, review or label file to take the events from. By default they are detected.",
)
timeline_options = several(
    click.option(
        "--fps",
        metavar="RATE",
        help="The timeline's rate, as 25, 23.976 or 29.97df. By default the video's, or else 24.",
    ),
    click.option(
        "--timecode", metavar="HH:MM:SS:FF", help="The start of a timeline, or of captions. By default the video's."
    ),
)
output_options = several(
    click.option(
        "--format",
        type=click.Choice(list(FORMATS), case_sensitive=False),
        metavar="F",
        help=f"One of {', '.join(FORMATS)}. By default from the extension of -o, or else table.",
    ),
    click.option("-o", "--output", metavar="PATH", help="A file, or a folder for one file a recording."),
    click.option(
        "--overwrite", is_flag=True, help="Replace files that exist. In a TextGrid or an EAF, only our own tier."
    ),
    timeline_options,
)


def parsed_mapping(context: click.Context, parameter: click.Parameter, values: Sequence[str]) -> dict[str, str]:
    pairs = [item.rpartition("=") for value in values for item in re.split("[,;]", value) if item.strip()]
    if not all(written.strip() and meaning.strip() for written, _, meaning in pairs):
        raise FillerdetError("--map takes a spelling and its class, as --map este=uh")
    return {written.strip(): meaning for written, _, meaning in pairs}


hesitation_model_option = click.option(
    "--hesitation-model", metavar="DIR", help="Rate hesitation with a folder that `train --task hesitation` wrote."
)

corpus_options = several(
    click.argument("corpus"),
    click.option(
        "--task",
        type=click.Choice(TASKS),
        default="fillers",
        show_default=True,
        help="fillers in recordings, disfluent words in text, or ratings of hesitation.",
    ),
    click.option(
        "--map",
        "mapping",
        multiple=True,
        callback=parsed_mapping,
        metavar="A=B,...",
        help="What a spelling means, as este=uh,er=speech.",
    ),
    click.option("--classes", multiple=True, metavar="A,...", help="Classes of your own, as like,eto."),
    click.option(
        "--tier",
        "--column",
        "tiers",
        multiple=True,
        metavar="NAME",
        help="Read this tier, or this column of ratings. By default those with events, words or ratings.",
    ),
)


PLAIN_SUFFIXES = ("txt", "text", "log", "out", "md")


def format_of(output: str | None, format: str | None, known: Sequence[str]) -> str:
    """Return the format that was named, or else that of the output's extension. Plain text is the first of `known`."""
    suffix = Path(output or "").suffix[1:].lower()
    if format or suffix in known:
        return format or suffix
    if suffix not in PLAIN_SUFFIXES and re.fullmatch(r"[a-z][a-z\d]{0,7}", suffix) and not is_folder(output or "", 1):
        raise FillerdetError(f"{output}: cannot write .{suffix}; use .txt, .{', .'.join(known[1:])}, or give --format")
    return known[0]


def targets_for(paths: Sequence[str], output: str | None, suffix: str | None) -> dict[str, str | None]:
    """Map each input to its output path. In a folder, it is named like the input, with `suffix` or else its own."""
    if not (output and is_folder(output, len(paths))):
        return dict.fromkeys(paths, output)
    names = distinct_names(paths, with_suffix=suffix is None)
    return {path: str(Path(output, name + (suffix or ""))) for path, name in zip(paths, names, strict=True)}


def check_output(output: str | None, overwrite: bool, inputs: Iterable[StrPath]) -> None:
    """Refuse an output file that is one of the `inputs`, or that exists and may not be overwritten."""
    if output and output != "-":
        check_not_input(Path(output), inputs)
        check_free(Path(output), overwrite)


def input_files(audio: Sequence[str], *others: str | None) -> list[StrPath]:
    """Return the files that a command may read: the recordings, the files kept beside them, and the `others`.

    A folder among the others stands for its files that are named like a recording, and for its table or model.
    """
    recordings = recordings_in(audio, ignore)
    stems = {comparable_name(Path(name).stem) for name in (*recordings, "recordings", "model", "committee")}
    files: list[StrPath] = [*recordings]
    files += [beside(path) for path in recordings for beside in (review_path, ratings_path, words_path)]
    for path in map(Path, filter(None, others)):
        under = files_under(path, ignore) if path.is_dir() else []
        files += [path, *(file for file in under if stems & {*map(comparable_name, (file.stem, Path(file.stem).stem))})]
    return files


def delivered(text: str, output: str | None, overwrite: bool) -> str:
    """Write the text to `output` and return "", or return it for printing if there is no output file."""
    if not output or output == "-":
        return text
    write_whole(Path(output), text.encode("utf-8", "surrogateescape"), overwrite)
    return ""
