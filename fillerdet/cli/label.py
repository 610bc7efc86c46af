"""`fillerdet label`"""

import sys
from collections import Counter
from functools import partial
from pathlib import Path

import click

from fillerdet.cli.messages import Meter, complain, say
from fillerdet.cli.options import model_option, word_options
from fillerdet.cli.output import print_bytes
from fillerdet.core.errors import FillerdetError
from fillerdet.formats.escaping import one_line


@click.command()
@click.argument("corpus", type=Path)
@click.option("-o", "--output", type=Path, required=True, metavar="DIR", help="Where the tables go.")
@model_option
@word_options
@click.option("--overwrite", is_flag=True, help="Replace tables that DIR holds.")
def label(
    corpus: Path,
    output: Path,
    model: str | None,
    transcript: str | None,
    recogniser: str | None,
    listener: str | None,
    overwrite: bool,
) -> None:
    """Label a folder of raw recordings by model, as a corpus to train on. Run it again to resume."""
    from fillerdet.candidates.method import DEFAULT_LISTENER, Candidates
    from fillerdet.crnn.model import load_model
    from fillerdet.labelling.labeller import labels_of
    from fillerdet.labelling.output import FILES, CorpusWriter
    from fillerdet.labelling.raw import raw_recordings

    recordings = raw_recordings(corpus)
    if not overwrite and (taken := [name for name in FILES if (output / name).exists()]):
        raise FillerdetError(f"{output}: holds {taken[0]}; choose another folder, or add --overwrite to replace it")
    output.mkdir(parents=True, exist_ok=True)
    loaded, method = load_model(model), Candidates(transcript, recogniser, listener or DEFAULT_LISTENER)
    method.check_fits(loaded, [str(each.path) for each in recordings])
    say(f"Labelling {len(recordings)} recordings, {sum(bool(each.text) for each in recordings)} with a transcript")

    writer, labelled = CorpusWriter(output, loaded.fingerprint + method.fingerprint), {}
    with Meter() as meter:

        def on_progress(number: int, share: float) -> None:
            meter(recordings[number].path.name, (number + share) / len(recordings))

        for number, recording in enumerate(recordings):
            try:
                work = partial(labels_of, recording, loaded, method, partial(on_progress, number))
                labelled[recording] = writer.remembered(recording, work)
            except (FillerdetError, OSError) as error:
                complain(str(error))
    if labelled:
        writer.write(labelled)
        counts = Counter(event.label for each in labelled.values() for event in each.events)
        found = ", ".join(f"{count} {name}" for name, count in sorted(counts.items())) or "no events"
        print_bytes(f"{one_line(str(output))}: {len(labelled)} recordings, model-labelled: {found}\n".encode())
    if len(labelled) < len(recordings):
        sys.exit(1)
    writer.forget()
