"""gom annotate"""

import sys
from argparse import Namespace
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from ..errors import GomError
from ..formats.coco import CocoFile
from ..graph.build import read_question
from ..language.wording import counted
from .options import inspector_from, settings_from


def run(options: Namespace) -> int:
    settings, inspector = settings_from(options), inspector_from(options)
    read_question(options.question, settings)
    objects = options.objects and CocoFile.open(options.objects)
    failed = 0
    for path, name in zip(options.photos, folder_names(options.photos), strict=True):
        try:
            overlay = inspector.annotate(path, options.question, settings, objects)
            overlay.save(options.output / name)
        except GomError as error:
            failed += 1
            print(f"gom: {error}", file=sys.stderr)
            continue
        counts = f"{counted(len(overlay.graph.nodes), 'object')}, {counted(len(overlay.graph.edges), 'relation')}."
        print(f"{options.output / name}:", counts, *overlay.notes)
    if failed:
        print(f"gom: {failed} of {len(options.photos)} photos failed.", file=sys.stderr)
    return failed


def folder_names(photos: Sequence[Path]) -> list[str]:
    """Each photo's stem, numbered where that is taken, also on a file system that ignores case."""
    stems = [path.stem.strip(".") or "photo" for path in photos]
    reserved = {stem.casefold() for stem in stems}
    names: dict[str, str] = {}
    for stem in stems:
        if stem.casefold() in names:
            numbered = (f"{stem}-{number}" for number in count(2))
            stem = next(name for name in numbered if name.casefold() not in reserved and name.casefold() not in names)
        names[stem.casefold()] = stem
    return list(names.values())
