"""`fillerdet transcribe`"""

from pathlib import Path
from typing import Any

import click

from fillerdet.cli.messages import Console, note, print_text
from fillerdet.cli.options import (
    audio_argument,
    check_output,
    delivered,
    examples,
    format_of,
    overwrite_option,
    speaker_options,
    targets_for,
    threshold_option,
    translation_options,
    word_options,
)
from fillerdet.core.errors import FillerdetError, passed_to
from fillerdet.formats.transcripts.writers import TRANSCRIPT_FORMATS, write_transcript
from fillerdet.runtime.files import holds_data


@click.command(
    epilog=examples(
        "transcribe talk.wav",
        "transcribe talk.wav --clean -o talk.srt",
        "transcribe talk.wav --transcript talk.json -o verbatim.TextGrid",
    )
)
@audio_argument
@click.option("--clean", is_flag=True, help="Write it without fillers, repeats and false starts.")
@click.option(
    "--format",
    type=click.Choice(list(TRANSCRIPT_FORMATS), case_sensitive=False),
    help="By default from the extension of -o, or else text.",
)
@click.option("-o", "--output", metavar="PATH", help="A file, or a folder for several recordings.")
@threshold_option
@word_options
@speaker_options
@translation_options
@overwrite_option
def transcribe(
    audio: tuple[str, ...],
    clean: bool,
    format: str | None,
    output: str | None,
    overwrite: bool,
    conversation: bool | None,
    translator: str | None,
    to: str | None,
    **options: Any,
) -> None:
    """Write what was said, with the fillers in their places."""
    from fillerdet.detection.reading import Keep
    from fillerdet.detection.recordings import Recordings
    from fillerdet.detection.transcribing import spoken_words, transcribing_detector
    from fillerdet.text.translating import translator_for

    format = format_of(output, format, list(TRANSCRIPT_FORMATS))
    translating = translator_for(translator, to)
    with Console() as console:
        recordings = Recordings(
            audio,
            transcribing_detector(options),
            conversation=conversation,
            keep=Keep.LEVELS,
            on_note=note,
            on_error=console.fail,
        )
        targets = targets_for(recordings.paths, output, TRANSCRIPT_FORMATS[format])
        for target in targets.values():
            check_output(target, overwrite, recordings.inputs)
            if target and format == "textgrid" and holds_data(Path(target)):
                raise FillerdetError(f"{target}: its tiers would be lost; choose another name")
        for group in recordings.conversations(console):
            if len(group.tracks) < len(targets) and len(set(targets.values())) == 1 and (output or format != "text"):
                raise FillerdetError(f"{len(targets)} recordings need a folder as -o")
            with passed_to(console.fail):
                text = write_transcript(spoken_words(group, clean, note, translating), group.duration, format)
                print_text(delivered(text, targets[group.tracks[0].path], overwrite))
