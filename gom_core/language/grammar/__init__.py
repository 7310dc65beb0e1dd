"""The English that can be read, as rules for `parser`. A cost says how unlikely a reading is beside its rivals."""

from ..parser import Grammar
from . import choices, claims, conditions, questions, sentences, things

ENGLISH = Grammar()
for part in (things, conditions, claims, choices, questions, sentences):
    part.add_rules(ENGLISH)
