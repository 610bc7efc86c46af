"""The `fillerdet` command. Each subcommand imports its heavy parts only when it runs."""

import os
import signal
import sys
from typing import Any

import click

from fillerdet import __version__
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
from fillerdet.core.errors import FillerdetError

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
            complain(f"{error.filename or 'output'}: {str(error.strerror or error).lower()}")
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


def main() -> None:
    # Read when NumPy loads. We run our own threads, and starting OpenBLAS's takes time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for name in ("SIGTERM", "SIGHUP"):  # Tidy up as after Ctrl-C, unless nohup has said otherwise.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    commands(prog_name="fillerdet")
