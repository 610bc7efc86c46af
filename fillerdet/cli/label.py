"""`fillerdet label`"""

from collections import Counter
from typing import Any

import click

import fillerdet
from fillerdet.cli.messages import Console
from fillerdet.cli.options import examples, word_options
from fillerdet.formats.escaping import one_line


@click.command(epilog=examples("label recordings/ -o labels/", "label croatian/ -o labels/ --recogniser none"))
@click.argument("corpus")
@click.option("-o", "--output", required=True, metavar="DIR", help="Where the tables go.")
@word_options
@click.option("--overwrite", is_flag=True, help="Replace tables that DIR holds.")
def label(corpus: str, output: str, **options: Any) -> None:
    """Label a folder of raw recordings by model, as a corpus to train on. Run it again to resume."""
    with Console() as console:
        if labelled := fillerdet.label(corpus, output, **options, **console.callbacks):
            counts = Counter(event.label for events in labelled.values() for event in events)
            found = ", ".join(f"{count} {name}" for name, count in sorted(counts.items())) or "no events"
            console.finish(f"{one_line(output)}: {len(labelled)} recordings, model-labelled: {found}\n")
