"""gom compare"""

import json
import os
from argparse import Namespace

from ..errors import GomError
from ..evaluation.report import write_report
from ..evaluation.run import RUN_FORMAT, Run, read_header
from ..evaluation.summary import compare
from ..evaluation.tabulate import as_text
from ..formats.paths import write_whole


def run(options: Namespace) -> int:
    first, second = map(Run, options.runs)
    summary = compare(first, second)
    print(as_text(summary))
    if folder := options.output:
        header = {
            "format": RUN_FORMAT,
            "compares": [os.path.relpath(run.resolve(), folder.resolve()) for run in options.runs],
        }
        if (folder / "run.json").exists() and read_header(folder) != header:
            raise GomError(f"{folder} holds another run. Choose another -o.")
        write_whole(folder / "run.json", json.dumps(header).encode())
        write_report(summary, second, folder)
    return 0
