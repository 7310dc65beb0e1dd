"""Print, as JSON Lines for gom eval, a seeded sample of the GQA questions that name no spatial relation.

python benchmarks/non_spatial.py > out/non-spatial.jsonl
"""

import json
import random

from common import DATA

from gom_core.evaluation.datasets import read_questions
from gom_core.language.question import parse

if __name__ == "__main__":
    items = read_questions(DATA / "gqa" / "testdev_balanced_questions.json")
    for item in random.Random(0).sample([item for item in items if not parse(item.question).terms], 200):
        print(json.dumps({"id": item.id, "image": item.image, "question": item.question, "answer": item.answers[0]}))
