"""gom eval"""

from argparse import Namespace
from typing import Any

from ..errors import GomError
from ..evaluation.datasets import read_questions, sample
from ..evaluation.plan import PAPER_DECODING, Plan
from ..evaluation.report import write_report
from ..evaluation.runner import evaluate
from ..evaluation.summary import summarise
from ..evaluation.tabulate import as_text
from .options import conditions_from, inspector_from, mlms_from, name_and_value, settings_from


def run(options: Namespace) -> int:
    settings, conditions, sweep = settings_from(options), conditions_from(options), _sweep(options.sweep)
    if not options.images.is_dir():
        raise GomError(f"--images {options.images} is not a folder.")
    items = read_questions(options.questions, options.answers, options.split)
    if options.sample:
        items = sample(items, options.sample, options.sample_seed)
    inspector = inspector_from(options)
    mlms = [resident.spec.title for resident in inspector.models.chosen_mlms(mlms_from(options))]
    plan = Plan(items, options.questions, options.images, conditions, settings, mlms, sweep, options.objects)
    finished = evaluate(inspector, plan, options.output)
    summary = summarise(finished)
    write_report(summary, finished, options.output)
    print(as_text(summary))
    if not any(item.rule for item in items):
        print("No true answers were given, so nothing is scored.")
    print(f"Report: {options.output / 'report.html'}")
    return summary["failed"]


def _sweep(given: list[str]) -> dict[str, list[Any]]:
    sweep: dict[str, list[Any]] = {}
    for text in given:
        if text == "paper":
            sweep |= PAPER_DECODING
        else:
            name, values = name_and_value(text, "--sweep")
            sweep[name] = [value.strip() for value in values.split(",")]
    return sweep
