"""Arguments and exit status. Nothing heavy is imported until a command runs."""

import argparse
import atexit
import gc
import io
import logging
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from .. import __version__
from ..errors import GomError
from ..formats.paths import claim_library_caches

SOME_FAILED, REFUSED, INTERRUPTED = 1, 2, 130


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parser() -> argparse.ArgumentParser:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument(
        "--models", metavar="SET", help="auto, cpu, gpu, paper or FILE.toml (default: $GOM_MODELS or auto)"
    )
    common.add_argument("--method", choices=("default", "paper"), help="how the graph is built and drawn")
    common.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="see: gom settings")
    common.add_argument(
        "--condition", type=Path, action="append", default=[], metavar="FILE.py", help="add your own conditions"
    )
    perceiving = argparse.ArgumentParser(add_help=False)
    perceiving.add_argument("--objects", type=Path, metavar="COCO.json", help="annotations in place of the detectors")
    asking = argparse.ArgumentParser(add_help=False)
    asking.add_argument("--conditions", nargs="+", help="names, all or paper (default: raw,som,gom; to explain, gom)")
    asking.add_argument("--mlm", default="", help="the set's MLMs, hub names or MODEL@URL, separated by commas")

    top = argparse.ArgumentParser(
        prog="gom", description="Graph-of-Mark: scene graphs on photos, for multimodal models."
    )
    top.add_argument("--version", action="version", version=__version__)
    commands = top.add_subparsers(dest="command", required=True)

    def command(name: str, module: str, summary: str, *parents: argparse.ArgumentParser) -> argparse.ArgumentParser:
        added = commands.add_parser(name, parents=[common, *parents], help=summary, description=summary)
        added.set_defaults(module=module)
        return added

    serve = command("serve", "serve", "start the app")
    serve.add_argument("--host", help="address to listen on (default: 127.0.0.1)")
    serve.add_argument("--port", type=positive, help="default: 7860")
    serve.add_argument("--auth", action="append", default=[], metavar="USER:PASSWORD", help="or a file of them")
    serve.add_argument("--mlm", default="", help="MLMs to offer first: hub names or MODEL@URL, separated by commas")
    serve.add_argument("--mcp", action="store_true", help="also offer annotate and ask as MCP tools")
    serve.add_argument("--share", action="store_true", help="also serve at a public gradio.live address")
    serve.add_argument(
        "--lesson", type=Path, action="append", default=[], metavar="FILE.lesson", help="to offer in the Lab tab"
    )
    serve.add_argument(
        "--teacher", action="append", default=[], metavar="USER", help="a login that sets the lesson and sees progress"
    )
    serve.add_argument("--root-path", metavar="PATH", help="where a proxy puts the app, such as /gom")
    serve.add_argument(
        "--runs", type=Path, nargs="+", default=[], metavar="DIR", help="runs to review, or folders of runs"
    )

    annotate = command("annotate", "annotate", "write overlay.png, overlay.svg and graph.json", perceiving)
    annotate.add_argument("photos", type=Path, nargs="+", metavar="PHOTO")
    annotate.add_argument("-q", "--question", default="")
    annotate.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")

    for name, summary in (
        ("ask", "answer a question under each condition"),
        ("explain", "show what an answer rests on"),
    ):
        ask = command(name, name, summary, perceiving, asking)
        ask.add_argument("photo", type=Path, metavar="PHOTO")
        ask.add_argument("-q", "--question", required=True)
        ask.add_argument("--task", choices=("auto", "vqa", "rec"), help="a question or an expression (default: auto)")
        ask.add_argument("--choices", nargs="+", default=[], metavar="OPTION", help="for multiple choice")
        ask.add_argument("--json", action="store_true")

    run = command("eval", "evaluate", "run and score many questions", perceiving, asking)
    run.add_argument("questions", type=Path, metavar="QUESTIONS", help="a data set's file, or a table of your own")
    run.add_argument("--images", type=Path, metavar="DIR", help="default: the folder of the questions")
    run.add_argument("--column", action="append", default=[], metavar="OURS=THEIRS", help="such as image=picture")
    run.add_argument("--probes", action="store_true", help="also ask each question mirrored, blind and reversed")
    run.add_argument("--rotate", action="store_true", help="ask each question with its options in every rotation")
    run.add_argument("--answers", type=Path, metavar="FILE", help="VQA's annotations, or RefCOCO's instances.json")
    run.add_argument("--split", help="of a RefCOCO file (default: all)")
    run.add_argument("--sample", type=positive, metavar="N", help="all the questions on N photos")
    run.add_argument("--sample-seed", type=int, default=42, metavar="SEED")
    run.add_argument("--sweep", action="append", default=[], metavar="NAME=A,B", help="or: paper, for its 27 decodings")
    run.add_argument("--fresh", action="store_true", help="ask every prompt anew, and reuse no earlier run's answer")
    run.add_argument("--ray", metavar="ADDRESS", help="spread the run over a Ray cluster: local, auto or HOST:PORT")
    run.add_argument(
        "--worker-gpus", type=int, choices=range(9), metavar="N", help="for each worker (default: 1 if there are any)"
    )
    run.add_argument("--worker-cpus", type=positive, metavar="N", help="for each worker (default: a GPU's share, or 8)")
    run.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")

    compare = command("compare", "compare", "pair the second run with the first")
    compare.add_argument("runs", type=Path, nargs=2, metavar="RUN")
    compare.add_argument("-o", "--output", type=Path, metavar="DIR", help="also write a report that the app can open")

    rescore = command("rescore", "rescore", "score a run's stored replies by today's rules")
    rescore.add_argument("run", type=Path, metavar="RUN")
    rescore.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")

    figure = command("figure", "figure", "draw a saved case's conditions side by side")
    figure.add_argument("case", type=Path, metavar="CASE.gom")
    figure.add_argument("--conditions", nargs="+", help="default: the case's own")
    figure.add_argument("--width", type=float, metavar="INCHES")
    figure.add_argument("-o", "--output", type=Path, required=True, metavar="FILE.pdf|svg")

    slides = command("slides", "slides", "write a saved case's lecture as PDF slides or one web page")
    slides.add_argument("case", type=Path, metavar="CASE.gom")
    slides.add_argument("--compare", nargs=2, default=[], metavar="CONDITION", help="the two laid side by side")
    slides.add_argument("--explain", action="store_true", help="also ask the model without each mark and line")
    slides.add_argument("-o", "--output", type=Path, required=True, metavar="FILE.pdf|html")

    lesson = command("lesson", "lesson", "bundle saved cases into a lesson for the Lab tab")
    lesson.add_argument("cases", type=Path, nargs="+", metavar="CASE.gom")
    lesson.add_argument("--title", help="default: the output's name")
    lesson.add_argument("--texts", type=Path, metavar="FILE.toml", help="each exercise's task, answer, stage and hint")
    lesson.add_argument("-o", "--output", type=Path, required=True, metavar="FILE.lesson")

    command("settings", "reference", "list the settings")
    command("check", "check", "load every model, and time each on this machine")
    return top


def set_up() -> None:
    """For a process that is ours alone."""
    claim_library_caches()
    atexit.register(_skip_the_last_collection)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name in any script must not end a batch
    warnings.filterwarnings("ignore", "Image size .* exceeds limit")  # we have a limit of our own
    logging.basicConfig(format="%(message)s")
    logging.getLogger("gom_core").setLevel(logging.INFO)


def _skip_the_last_collection() -> None:
    """It spends a second on torch's and transformers' objects. Without it, Triton prints a page about leaks."""
    if "triton" not in sys.modules:
        gc.freeze()


@contextmanager
def exit_plainly(options: argparse.Namespace) -> Iterator[None]:
    """Turns a refusal into one line and an exit status."""
    try:
        yield
    except GomError as error:
        print(f"gom: {error}", file=sys.stderr)
        sys.exit(REFUSED)
    except OSError as error:
        print(f"gom: {error.filename or options.command}: {error.strerror or error}.", file=sys.stderr)
        sys.exit(REFUSED)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def load_conditions(options: argparse.Namespace) -> None:
    for path in options.condition:
        import_module("..answering.conditions", __package__).load_file(path)


def main(arguments: Sequence[str] | None = None) -> int:
    options = parser().parse_args(arguments)
    set_up()
    if options.command not in ("serve", "eval"):
        gc.set_threshold(100_000)  # a short command's time goes to imports, whose objects all last
    try:
        with exit_plainly(options):
            load_conditions(options)
            return SOME_FAILED if import_module(f"{__package__}.{options.module}").run(options) else 0
    except SystemExit as ending:
        return int(ending.code or 0)
