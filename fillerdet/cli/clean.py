"""`fillerdet clean`"""

import os
import sys
from pathlib import Path
from typing import Any

import click

import fillerdet
from fillerdet.audio.finding import files_under
from fillerdet.cli.messages import Console, note
from fillerdet.cli.options import (
    Confidence,
    check_output,
    delivered,
    examples,
    overwrite_option,
    targets_for,
    translation_options,
)
from fillerdet.core.errors import FillerdetError, passed_to
from fillerdet.formats.output import is_folder
from fillerdet.formats.stored.words import is_stored_words
from fillerdet.runtime.files import MAX_TEXT_BYTES, decoded

LISTINGS = ("text", "diff", "html", "csv", "json")
FOLDER_SUFFIXES = (".txt", ".md", ".srt", ".vtt", ".ass", ".ssa", ".json", ".textgrid", ".eaf", ".ctm")


def files_named(name: str, output: str | None) -> list[str]:
    """Return the file of that name, or a folder's transcripts, without those in the `output` folder."""
    if not os.path.isdir(name):
        return [name]
    outputs = Path(output).resolve() if output and Path(output).resolve() != Path(name).resolve() else None
    files = [path for path in files_under(Path(name)) if path.suffix.lower() in FOLDER_SUFFIXES]
    files = [path for path in files if not is_stored_words(path)]
    if not (found := [str(path) for path in files if outputs not in path.resolve().parents]):
        raise FillerdetError(f"{name}: the folder holds no text, subtitles or transcripts")
    return found


@click.command(
    epilog=examples(
        "clean talk.txt",
        "clean talk.srt -o clean.srt --labels filler,repeat",
        "clean talk.json --format diff --threshold 0.5",
        'clean interviews/ -o clean/ --keep "you know"',
        "clean - --language de",
    )
)
@click.argument("text", nargs=-1)
@click.option(
    "--labels",
    metavar="L,...",
    help="Which of filler, marker, repeat, repair and fragment to take out. By default all.",
)
@click.option(
    "--threshold",
    type=Confidence,
    metavar="P",
    help="The least confidence of an edit. Lower takes out more. By default the tagger's own.",
)
@click.option("--keep", multiple=True, metavar="PHRASE", help="A word or a phrase that never goes. It may be repeated.")
@click.option("--language", metavar="CODE", help="By default English, and text in another language is left alone.")
@click.option("--model", metavar="DIR", help="A folder that `train --task text` wrote.")
@click.option(
    "--format",
    type=click.Choice(LISTINGS, case_sensitive=False),
    help="By default text, in the input's own format. The others show what would go.",
)
@click.option("-o", "--output", metavar="PATH", help="A file, or a folder for several.")
@translation_options
@overwrite_option
def clean(text: tuple[str, ...], format: str | None, output: str | None, overwrite: bool, **options: Any) -> None:
    """Take fillers, repeats and false starts out of text, subtitles or a transcript.

    A folder stands for its files. With no file, or -, it reads a pipe.
    """
    from fillerdet.formats.documents.conversion import converted
    from fillerdet.text.cleaning_views import as_page, removed_words_text, struck_through

    if not text and sys.stdin.isatty():
        raise click.UsageError("Name a file, or pipe text in.")
    names = [name for given in text or ("-",) for name in files_named(given, output)]
    # A folder's files go into a folder, however few they are.
    output = (
        os.path.join(output, "") if output and not Path(output).suffix and any(map(os.path.isdir, text)) else output
    )
    suffix = Path(output or "").suffix[1:].lower()
    is_own_format = Path(output or "").suffix.lower() == Path(names[0]).suffix.lower()
    format = format or ("text" if is_own_format else suffix if suffix in LISTINGS else "text")
    targets = targets_for(names, output, None) if format == "text" else dict.fromkeys(names, output)
    if output and format == "text" and len(names) > 1 and not is_folder(output, len(names)):
        raise FillerdetError(f"{output}: {len(names)} files need a folder")
    for target in targets.values():
        check_output(target, overwrite, names)

    is_named = output is not None and not is_folder(output, len(names)) and not is_own_format

    with Console() as console:
        results = {}
        for name in names:
            with passed_to(console.fail):
                source = (
                    decoded(sys.stdin.buffer.read(MAX_TEXT_BYTES + 1), "standard input") if name == "-" else Path(name)
                )
                results[name] = fillerdet.clean(source, on_note=note, **options)
        if format == "text":
            texts = {
                name: converted(own, own.suffix, Path(targets[name] or "")) if is_named else own
                for name, own in results.items()
            }
            console.finish("".join(delivered(own, targets[name], overwrite) for name, own in texts.items()))
        elif results and format == "diff":
            console.finish(
                delivered(
                    "".join(struck_through(result, sys.stdout.isatty() and not output) for result in results.values()),
                    output,
                    overwrite,
                )
            )
        elif results:
            console.finish(
                delivered(
                    as_page(results) if format == "html" else removed_words_text(results, format), output, overwrite
                )
            )
