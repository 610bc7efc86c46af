"""`fillerdet clean`"""

import sys
from pathlib import Path
from typing import Any

import click

import fillerdet
from fillerdet.cli.messages import Console, note
from fillerdet.cli.options import (
    check_output,
    delivered,
    examples,
    format_of,
    overwrite_option,
    targets_for,
    translation_options,
)
from fillerdet.core.errors import FillerdetError, passed_to
from fillerdet.core.files import decoded
from fillerdet.formats.output import is_folder

LISTINGS = ("text", "diff", "html", "csv", "json")


@click.command(
    epilog=examples(
        "clean talk.txt",
        "clean talk.srt -o clean.srt --labels filler,repeat",
        "clean talk.json --format diff",
        "clean - --language de",
    )
)
@click.argument("text", nargs=-1)
@click.option(
    "--labels",
    metavar="L,...",
    help="Which of filler, marker, repeat, repair and fragment to take out. By default all.",
)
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

    With no file, or -, it reads a pipe.
    """
    from fillerdet.editing.cleaning import as_page, removed_words_text, struck_through

    if not text and sys.stdin.isatty():
        raise click.UsageError("Name a file, or pipe text in.")
    names = text or ("-",)
    is_own_format = Path(output or "").suffix.lower() == Path(names[0]).suffix.lower()
    format = format or ("text" if is_own_format else format_of(output, None, LISTINGS))
    targets = targets_for(names, output, None) if format == "text" else dict.fromkeys(names, output)
    if output and format == "text" and len(names) > 1 and not is_folder(output, len(names)):
        raise FillerdetError(f"{output}: {len(names)} files need a folder")
    for target in targets.values():
        check_output(target, overwrite, names)

    with Console() as console:
        results = {}
        for name in names:
            with passed_to(console.fail):
                source = decoded(sys.stdin.buffer.read(), "standard input") if name == "-" else Path(name)
                results[name] = fillerdet.clean(source, on_note=note, **options)
        if format == "text":
            console.finish("".join(delivered(result, targets[name], overwrite) for name, result in results.items()))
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
