"""Which objects a noun phrase means, and whether an object meets a condition. The two call each other."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations

from ..language import describing, lexicon
from ..language import query as q
from ..language.relations import AXIS, Placement
from ..language.vocabulary import PART_KINDS, PARTS
from ..language.wording import counted
from ..scene.geometry import area, centre, iou
from . import measures
from .facts import LEANING, Facts
from .finds import Find, Finds
from .types import Node
from .verdict import NO, SURENESS, YES, NoVerdict, Step, Truth, agreed, all_of, any_of, together

CLEAR_LEAD = 0.25  # in fit, over the next candidate
FAR_BEHIND = 0.8  # in fit
SAME_THING = 0.7  # IoU
MOST_COMBINED = 12  # landmarks, among which pairs are tried for "between"
SIZE_WORDS = {"big": 1, "large": 1, "huge": 1, "small": -1, "little": -1, "tiny": -1}
IN_ONE_COLUMN: dict[Placement, Placement] = {"above": "over", "below": "under"}
Test = Callable[[Node], Truth]


@dataclass(frozen=True)
class Member:
    node: Node
    truth: Truth  # whether the phrase fits it


class Referents:
    def __init__(self, facts: Facts, finds: Finds) -> None:
        self.facts, self.finds = facts, finds
        self.steps: list[Step] = []
        self.sureness = 1.0
        self._members: dict[tuple[q.Things, bool, bool], list[Member]] = {}
        self._the: dict[q.Things, list[Node]] = {}
        self._meets: dict[tuple[str, q.Condition | q.Claim, bool], Truth] = {}

    # Noun phrases.

    def members(self, things: q.Things, describing: bool = False, exploring: bool = False) -> list[Member]:
        """Every object of that name, with whether the rest of the phrase fits it.

        When `describing`, the phrase is known to fit something, so any of several landmarks will do.
        """
        if (things, describing, exploring) not in self._members:
            found = self._named(things, quietly=describing or exploring)
            self._members[things, describing, exploring] = [
                Member(one.node, all_of([one.truth, *(self.meets(one.node, c, describing) for c in things.which)]))
                for one in found
            ]
        return self._members[things, describing, exploring]

    def _named(self, things: q.Things, quietly: bool) -> list[Member]:
        if things.among:
            return [Member(node, YES) for one in q.members(things.among) for node in self.the(one)]
        if things.name is None:
            return [Member(node, Truth(True, (), node.score)) for node in self.facts.nodes]
        found = self.finds.of(things.name)
        if not found and not things.name.known:
            unknown = next(
                word
                for word in things.name.phrase.split()[::-1]
                if word == things.name.head or not lexicon.is_word(word)
            )
            raise NoVerdict("not understood", f'"{unknown}" is not known as the name or the look of a thing.')
        if found and not quietly:
            keys = tuple(find.node.key for find in found)
            self.steps.append(Step(f"Found {counted(len(found), things.name.head)}.", keys, in_passing=True))
        return [Member(find.node, _is_as_named(find, things.name)) for find in found]

    def nothing_else(self, things: q.Things) -> Truth:
        """Whether what was found of this name is all that there is."""
        name = things.name
        if name is None or self.finds.of(name):
            return YES
        if doubt := self.finds.may_be_there(name):
            return Truth(None, (doubt,))
        within = (part for part in q.walk(things.which, q.Related) if AXIS[part.placement] != "horizontal")
        is_part = name.head in PARTS or lexicon.is_a(name.head, PART_KINDS)
        if self.facts.exact and is_part and any(part.placement in ("on", "inside", "with") for part in within):
            return Truth(None, (Step(f"No {name.head} has a box, but a part of a thing seldom has one."),))
        return Truth(True, (self.finds.missing(name),), self.finds.sureness_of_absence(name))

    def the(self, things: q.Things) -> list[Node]:
        """What a definite phrase means. Several, if it is plural or nothing tells them apart."""
        if things not in self._the:
            self._the[things] = self._choose(things)
        return self._the[things]

    def _candidates(self, things: q.Things) -> list[Member]:
        members = self.members(things, describing=True)
        if not members:
            missing = self.finds.missing(things.name) if things.name else Step("Nothing was found.")
            raise NoVerdict("not found", missing.text, (missing,))
        fitting = [member for member in members if member.truth.holds is not False]
        if not fitting and things.name and not self.facts.exact:
            # "The tan dog by the door" is taken for granted, which outweighs an unsure measure of colour or nearness.
            fitting = [
                Member(one.node, Truth(None, (), LEANING)) for one in members if one.truth.sureness < SURENESS["likely"]
            ]
        if not fitting:
            grounds = together(False, (member.truth for member in members[:3])).grounds
            raise NoVerdict("not found", f"Found no {describing.noun(replace(things, pick=None))}.", grounds)
        for condition in things.which:
            fitting = self._preferred(fitting, condition)
        if things.presumed and self.facts.exact and len(fitting) != things.presumed:
            raise NoVerdict("undecided", f"It speaks of {things.presumed}, and there are {len(fitting)}.")
        return fitting

    def _preferred(self, members: list[Member], condition: q.Condition) -> list[Member]:
        """Those of which it is known to hold, if there are any. What only the model can judge may give a hint."""
        sign = condition.hint if isinstance(condition, q.Looks) else condition
        if isinstance(sign, q.Related) and sign.placement in IN_ONE_COLUMN and len(members) > 1:
            members = self._preferred(members, replace(sign, placement=IN_ONE_COLUMN[sign.placement]))
        try:
            truths = [(member, self.meets(member.node, sign, True)) for member in members] if sign else []
        except NoVerdict:  # a hat that was not found says nothing about who wears it
            if self.facts.exact:
                raise
            return members
        holding = [(member, truth) for member, truth in truths if truth.holds]
        clear = [(member, truth) for member, truth in holding if truth.sureness > LEANING] or holding
        return [
            Member(member.node, together(member.truth.holds, [member.truth, truth])) for member, truth in clear
        ] or members

    def _choose(self, things: q.Things) -> list[Node]:
        candidates = self._candidates(things)
        unseen = things.name and set(things.name.attributes) - SIZE_WORDS.keys()
        if self.facts.exact and unseen and any(member.truth.holds is None for member in candidates):
            raise NoVerdict("undecided", f"Given boxes do not tell what is {describing.subject(things)}.")
        chosen, note = candidates, ""
        if things.pick:
            chosen = self._picked(things, things.pick, candidates)
        elif not things.plural and len(candidates) > 1:
            chosen, note = self._likeliest(things, candidates)
        name = describing.subject(replace(things, quantity="the"))
        if len(chosen) > 1:
            text = f"{describing.capital(name)}: " + (
                f"{len(chosen)} of them." if things.plural else f"any of {len(chosen)}."
            )
        else:
            among = len(self.finds.of(things.name)) if things.name else len(self.facts.nodes)
            text = f"Found {name}." if among == 1 else f"For {name}, took {self.facts.called(chosen[0].node)}{note}."
        said = together(True, (member.truth for member in chosen))
        grounds = [step for step in said.grounds if len(step.keys) > 1]
        self.steps += [*grounds, Step(text, tuple(member.node.key for member in chosen))]
        self.sureness = min(self.sureness, said.sureness)
        return [member.node for member in chosen]

    def _likeliest(self, things: q.Things, candidates: list[Member]) -> tuple[list[Member], str]:
        if things.name is None:
            return candidates, ""
        if self.facts.exact:
            sizes = [SIZE_WORDS[word] for word in things.name.attributes if word in SIZE_WORDS]
            called_so = [one for one in candidates if one.node.label == things.name.head] or candidates
            return (self._ranked(called_so, q.Scale("size", sizes[0]), 1) if sizes else called_so), ""
        fit = {find.node.key: find.fit for find in self.finds.of(things.name)}
        first, second = sorted(candidates, key=lambda member: -fit[member.node.key])[:2]
        if fit[first.node.key] - fit[second.node.key] > CLEAR_LEAD:
            return [first], ", which fits best"
        self.sureness = min(self.sureness, LEANING)
        return [first], ", though another fits nearly as well"

    def _picked(self, things: q.Things, scale: q.Scale, candidates: list[Member]) -> list[Member]:
        unsettled = [member for member in candidates if member.truth.holds is None]
        if self.facts.exact and unsettled and len(candidates) > 1:
            raise NoVerdict("undecided", f"Their boxes do not tell which is {describing.subject(things)}.")
        if things.name and not self.facts.exact:
            # A stray weak box is easily the furthest out.
            fitting = [find for find in self.finds.of(things.name) if find.node in (one.node for one in candidates)]
            strong = {find.node for find in fitting if find.corroborated or find.fit > fitting[0].fit - FAR_BEHIND}
            candidates = [member for member in candidates if member.node in strong]
        if scale.measure == "offset from the middle" and len(candidates) % 2 and things.name:
            spread = [max(at) - min(at) for at in zip(*(centre(member.node.box) for member in candidates), strict=True)]
            if self.facts.exact or len(candidates) == 3:
                return self._ranked(
                    candidates, q.Scale("x" if spread[0] >= spread[1] else "elevation", 1), len(candidates) // 2 + 1
                )
        return self._ranked(candidates, scale, things.rank)

    def _ranked(self, candidates: list[Member], scale: q.Scale, rank: int) -> list[Member]:
        """Each that could have that rank, or with detected boxes the likeliest."""
        anchors = [node for things in q.members(scale.anchor) for node in self.the(things)] if scale.anchor else [None]
        chosen: dict[str, Member] = {}
        for anchor in anchors:
            rivals = [member for member in candidates if not (anchor and _same(member.node, anchor))]
            if rank > len(rivals):
                raise NoVerdict("not found", f"There are only {len(rivals)} to choose from.")
            readings = [self.facts.reading(scale.measure, member.node, anchor) for member in rivals]
            chosen |= {rivals[at].node.key: rivals[at] for at in measures.could_rank(readings, scale.sign, rank)}
            if len(chosen) > 1 and not self.facts.exact:
                self.sureness = min(self.sureness, LEANING)
                order = sorted(zip(rivals, readings, strict=True), key=lambda entry: -scale.sign * entry[1].values[0])
                return [order[rank - 1][0]]
        return list(chosen.values()) or candidates

    def show_the_rest(self, query: q.Query) -> None:
        """Where one thing is missing, the others that the question names are still worth a mark."""
        shown = {key for step in self.steps for key in step.keys}
        for things in q.walk(query, q.Things):
            found = self.finds.of(things.name) if things.name else []
            if found and shown.isdisjoint(find.node.key for find in found):
                self.steps.append(Step(f"Found the {things.name and things.name.phrase}.", (found[0].node.key,)))

    # Quantifiers.

    def quantified(self, subject: q.Subject, test: Test, but: Node | None = None, any_will_do: bool = False) -> Truth:
        """Whether the test holds of the subject: of the one, of some, of all or of so many. Never of `but`."""
        if isinstance(subject, q.Group):
            truths = [self.quantified(member, test, but, any_will_do) for member in subject.members]
            return {"and": all_of, "or": any_of, "nor": lambda parts: ~any_of(parts)}[subject.joined_by](truths)
        if subject.definite:
            return self._of_the(subject, test, but, any_will_do)
        members = [one for one in self.members(subject) if not (but and _same(one.node, but))]
        if subject.presumed and self.facts.exact and len(self._candidates(subject)) != subject.presumed:
            raise NoVerdict("undecided", f"It speaks of {subject.presumed}, and there are {len(members)}.")
        if subject.quantity == "all":
            self._candidates(subject)
            return all_of(any_of([~one.truth, test(one.node)]) for one in members)
        truths = [one.truth if one.truth.holds is False else all_of([one.truth, test(one.node)]) for one in members]
        rest = ~self.nothing_else(subject)
        if subject.quantity == "most":
            return _numbered(q.Number(len(self._candidates(subject)) // 2 + 1, None), truths, rest)
        if isinstance(subject.quantity, q.Number):
            return _numbered(subject.quantity, truths, rest)
        return any_of([*truths, rest])

    def _of_the(self, things: q.Things, test: Test, but: Node | None, any_will_do: bool) -> Truth:
        if any_will_do and not things.pick and (self.facts.exact or things.plural or things.other):
            nodes = [member.node for member in self._candidates(things)]
        else:
            nodes = self.the(things)
        others = [node for node in nodes if not (but and _same(node, but))]
        if not others and but and not things.pick:  # "the other cup"
            others = [member.node for member in self._candidates(things) if not _same(member.node, but)]
            others = others if self.facts.exact else others[:1]
        if not others:
            return NO
        truths = [test(node) for node in others]
        truth = any_of(truths) if any_will_do else agreed(truths)
        return truth if truth.holds is not None or self.facts.exact else _by_the_bulk(others, truths)

    # Conditions.

    def meets(self, node: Node, condition: q.Condition | q.Claim, describing: bool = False) -> Truth:
        if (node.key, condition, describing) not in self._meets:
            self._meets[node.key, condition, describing] = self._judge(node, condition, describing)
        return self._meets[node.key, condition, describing]

    def _judge(self, node: Node, condition: q.Condition | q.Claim, describing: bool) -> Truth:
        facts = self.facts

        def of(subject: q.Subject, test: Test, any_will_do: bool = describing) -> Truth:
            try:
                return self.quantified(subject, test, node, any_will_do)
            except NoVerdict as stop:
                if facts.exact or not describing or stop.status != "not found":
                    raise
                return Truth(None, (), LEANING)  # detectors miss things: the phrase may still fit

        match condition:
            case q.Related(placement, landmark, reverse, directly):
                fact = facts.directly if directly else facts.placed
                # A cup is on "the tables" by being on one of them.
                contact = placement in ("on", "inside", "near", "touching", "with") and not reverse
                one_will_do = describing or (contact and all(things.plural for things in q.members(landmark)))
                return of(
                    landmark,
                    lambda it: fact(it, placement, node) if reverse else fact(node, placement, it),
                    one_will_do,
                )
            case q.Between(q.Group(_, (first, second))):
                return of(first, lambda a: of(second, lambda b: facts.between(node, a, b) if a is not b else NO))
            case q.Between(q.Things() as several):
                ends = [m.node for m in self._candidates(several) if not _same(m.node, node)][:MOST_COMBINED]
                return any_of(facts.between(node, a, b) for a, b in combinations(ends, 2))
            case q.Side(side, far):
                return facts.side(node, side, far)
            case q.Exceeds(scale, other, True):
                return of(other, lambda it: facts.level(node, scale.measure, it))
            case q.Exceeds(q.Scale(measure, sign, None), other):
                return of(_each(other), lambda it: facts.exceeds(node, measure, sign, it))
            case q.Exceeds(q.Scale(measure, sign, anchor), other) if anchor:
                return of(anchor, lambda at: of(_each(other), lambda it: facts.exceeds(node, measure, sign, it, at)))
            case q.Nearer(first, second):
                return of(first, lambda a: of(_each(second), lambda b: facts.nearer(node, a, b)))
            case q.Upright(taller):
                return facts.upright(node, taller)
            case q.IsOneOf(things):
                return self._is_one_of(node, things)
            case q.Looks():
                return Truth(None)
            case q.Not(part):
                return ~self.meets(node, part, describing)
            case q.And(parts):
                return all_of(self.meets(node, part, describing) for part in parts)
            case q.Or(parts):
                return any_of(self.meets(node, part, describing) for part in parts)
        raise TypeError(f"{condition} is not a condition")

    def _is_one_of(self, node: Node, things: q.Things) -> Truth:
        if things.definite:
            keys = [other.key for other in self.the(things)]
            return Truth(node.key in keys and (len(keys) == 1 or things.plural or None))
        return next((member.truth for member in self.members(things) if member.node.key == node.key), NO)


def _each(subject: q.Subject) -> q.Subject:
    """ "Bigger than any other cup" means than each."""
    universal = isinstance(subject, q.Things) and subject.quantity == "some" and (subject.other or subject.name is None)
    return replace(subject, quantity="all") if isinstance(subject, q.Things) and universal else subject


def _by_the_bulk(nodes: list[Node], truths: list[Truth]) -> Truth:
    """ "The trees" are where most of them are. A detector also finds stray ones that the asker did not mean."""
    weight = {
        outcome: sum(
            area(node.box) * node.score for node, truth in zip(nodes, truths, strict=True) if truth.holds is outcome
        )
        for outcome in (None, True, False)
    }
    outcome = max(weight, key=weight.__getitem__)
    return replace(together(outcome, (truth for truth in truths if truth.holds is outcome)), sureness=LEANING)


def _same(a: Node, b: Node) -> bool:
    return a.key == b.key or (iou(a.box, b.box) > SAME_THING and lexicon.are_related(a.label, b.label))


def _is_as_named(find: Find, name: q.Name) -> Truth:
    if find.fits is None:
        why = f'Whether the {find.node.label} fits "{name.phrase}" is not known.'
        return Truth(None, (Step(why, (find.node.key,)),), find.belief)
    return Truth(find.fits, (), find.belief if find.fits else LEANING)


def _numbered(number: q.Number, truths: list[Truth], more: Truth) -> Truth:
    least = sum(truth.holds is True for truth in truths)
    most = least + sum(truth.holds is None for truth in truths) + 1000 * (more.holds is None)
    outcomes: set[bool | None] = set()
    for count in {least, most, *(n for n in (number.least, number.most) if n is not None and least <= n <= most)}:
        too_many = number.most is not None and count > number.most
        outcomes.add(None if too_many and number.loose else count >= number.least and not too_many)
    shown = [truth for truth in truths if truth.holds is not False] or truths
    return together(outcomes.pop() if len(outcomes) == 1 else None, [*shown, more])
