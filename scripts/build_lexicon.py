"""Derive assets/lexicon/lexicon.json.gz from WordNet 3.0.

    python -m nltk.downloader wordnet
    python scripts/build_lexicon.py

Or pass a folder of WordNet 3.0 database files, which must include `lexnames` and `index.sense`.
"""

import gzip
import json
import sys
from pathlib import Path

import nltk
from nltk.corpus import wordnet as downloaded_wordnet
from nltk.corpus.reader import WordNetCorpusReader

VISIBLE = {f"noun.{kind}" for kind in ("Tops", "animal", "artifact", "body", "food", "object", "person", "plant")}
VISIBLE |= {"noun.substance"}
SENSES = 3
# Things that show in photos, though WordNet files them under communication, location or the like.
ALSO_VISIBLE = {
    "letter",
    "logo",
    "text",
    "number",
    "word",
    "arrow",
    "smoke",
    "shadow",
    "crowd",
    "field",
    "park",
    "menu",
}


class LocalWordNet(WordNetCorpusReader):
    def map_wn(self, version="wordnet"):
        """The base class maps to a downloaded WordNet for other languages, which are not needed."""


def visible_senses(wordnet, word):
    named_once = {lemma.synset(): lemma for lemma in wordnet.lemmas(word, "n")}
    lemmas = [lemma for sense, lemma in named_once.items() if not sense.instance_hypernyms()]
    # Capitals mark proper names, except among things that are made or eaten (TV, Frisbee, French fries).
    senses = [
        x.synset() for x in lemmas if x.name().islower() or x.synset().lexname() in ("noun.artifact", "noun.food")
    ]
    visible = [sense for sense in senses if sense.lexname() in VISIBLE] or senses[: word in ALSO_VISIBLE]
    if not visible:
        return []
    # A dog is rarely a person and a kid rarely a goat: the commonest sense says which side a word is on.
    is_person = visible[0].lexname() == "noun.person" or visible[0].name() == "person.n.01"
    return [s for s in visible if s == visible[0] or (s.lexname() == "noun.person") == is_person][:SENSES]


def build(wordnet):
    numbers, parents = {}, []

    def number(sense):
        if sense not in numbers:
            above = [number(parent) for parent in sorted(sense.hypernyms())]
            numbers[sense] = len(parents)
            parents.append(above)
        return numbers[sense]

    def uses(word, part):
        lemmas = wordnet.lemmas(word, part)
        return len(lemmas) and 1 + sum(lemma.count() for lemma in lemmas)

    nouns, roles = {}, {}
    for word in sorted(set(wordnet.all_lemma_names())):
        if not word.replace("_", "").replace("-", "").isalpha() or word.count("_") > 1:
            continue
        if senses := visible_senses(wordnet, word):
            nouns[word.replace("_", " ")] = [number(sense) for sense in senses]
        if "_" not in word:
            counts = {part: uses(word, part) for part in "nvar"}
            roles[word] = "".join(sorted((part for part in counts if counts[part]), key=lambda part: -counts[part]))
    irregular = {
        part: {form: bases[0] for form, bases in sorted(wordnet._exception_map[part].items()) if bases[0] in known}
        for part, known in (("n", nouns), ("v", roles))
    }
    return {"nouns": nouns, "parents": parents, "roles": roles, "irregular": irregular}


if __name__ == "__main__":
    nltk.data.path.extend(sys.argv[1:])
    source = LocalWordNet(sys.argv[1], None) if sys.argv[1:] else downloaded_wordnet
    if source.get_version() != "3.0":
        sys.exit(f"This is WordNet {source.get_version()}, not 3.0.")
    text = json.dumps(build(source), separators=(",", ":"))
    target = Path(__file__).parents[1] / "assets" / "lexicon" / "lexicon.json.gz"
    target.write_bytes(gzip.compress(text.encode(), mtime=0))
