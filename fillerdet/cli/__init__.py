"""The `fillerdet` command. Each subcommand imports its heavy parts only when it runs."""

import glob
import os
import signal
import sys
from typing import Any

import click

from fillerdet import __version__
from fillerdet.audio.finding import natural_order
from fillerdet.cli.clean import clean
from fillerdet.cli.cut import cut, edit
from fillerdet.cli.detect import detect
from fillerdet.cli.evaluate import evaluate
from fillerdet.cli.export import export
from fillerdet.cli.hesitation import hesitation
from fillerdet.cli.label import label
from fillerdet.cli.messages import complain
from fillerdet.cli.report import report
from fillerdet.cli.review import review
from fillerdet.cli.stats import stats
from fillerdet.cli.train import train
from fillerdet.cli.transcribe import transcribe
from fillerdet.core.errors import FillerdetError, plain_message

INTERRUPTED = 130


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except FillerdetError as error:
            complain(error)
        except BrokenPipeError:
            raise  # The reader has seen enough, as with `| head`. Click ends quietly.
        except OSError as error:
            complain(plain_message(error))
        except KeyboardInterrupt:
            complain("interrupted")
            sys.exit(INTERRUPTED)
        sys.exit(1)


@click.group(
    cls=Commands,
    commands=[detect, export, cut, edit, review, stats, hesitation, report, clean, transcribe, train, evaluate, label],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="fillerdet")
def commands() -> None:
    """Find "uh", "um" and other disfluencies in speech, count them, and cut them out."""


def with_patterns_expanded(arguments: list[str]) -> list[str]:
    """Replace each argument that has * or ? with the files that it matches, if any. Brackets are plain letters."""
    expanded = []
    for argument in map(os.path.expanduser, arguments):
        found = glob.glob(argument.replace("[", "[[]"), recursive=True) if {"*", "?"} & {*argument} else []
        expanded += sorted(found, key=natural_order) or [argument]
    return expanded


def main() -> None:
    # Read when NumPy loads. We run our own threads, and starting OpenBLAS's takes time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for name in ("SIGTERM", "SIGHUP"):  # Tidy up as after Ctrl-C, unless nohup has said otherwise.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    # Windows shells leave patterns to the program. Click would take the name "take [1].wav" for one.
    commands(with_patterns_expanded(sys.argv[1:]) if os.name == "nt" else None, prog_name="fillerdet")
