"""The cases that are in memory. It is only a cache: the store has them all."""

import time
from collections import OrderedDict
from dataclasses import dataclass, field
from threading import Lock, RLock, Semaphore
from weakref import WeakValueDictionary

from ..heap import trim_heap
from .activity import Activity
from .case import Case
from .drafts import Drafts
from .store import Gone, Provenance, Store

MOST_BYTES = 256 * 2**20
FORGET_ACTIVITY_SECONDS = 3600


@dataclass(eq=False)
class OpenCase:
    id: str
    case: Case
    provenance: Provenance
    activity: Activity
    revision: int = 0
    keep_seconds: float | None = None
    stored: bool = True  # a borrowed case is neither in the store nor on the shelf
    last_message: str = ""  # from a page
    lock: RLock = field(default_factory=RLock)

    @property
    def bytes(self) -> int:
        case = self.case
        pictures = [
            case.photo.preview,
            *(one for answer in case.answers + case.earlier_answers for one in answer.prompt.pictures),
        ]
        masks = sum(mask.crop.size for mask in case.scene.masks.values() if mask)
        return len(case.photo.source or b"") + masks + sum(4 * picture.width * picture.height for picture in pictures)


class Shelf:
    def __init__(self, store: Store, most_bytes: int = MOST_BYTES) -> None:
        self.store, self._most_bytes, self._lock = store, most_bytes, Lock()
        self.full_size_work = Semaphore(2)  # a 48-megapixel photo takes a gigabyte to decode or export
        self.drafts = Drafts(self.someone_waits)
        self._latest: OrderedDict[str, OpenCase] = OrderedDict()
        # A case that is being worked on stays the one object, even once it is no longer among the latest.
        self._alive: WeakValueDictionary[str, OpenCase] = WeakValueDictionary()
        self._activities: dict[str, Activity] = {}  # these outlast their cases in memory, to wait for a turn

    def get(self, identity: str, owner: str) -> OpenCase:
        revision, keep_seconds = self.store.touch(identity, owner)
        opened = self._alive.get(identity)
        if opened is None:
            with self.full_size_work:
                case, provenance, revision = self.store.load(identity)
            opened = OpenCase(identity, case, provenance, Activity(), revision, keep_seconds)
        opened = self.put(opened)
        with opened.lock:
            if opened.revision < revision:  # another process has written it
                opened.case, opened.provenance, opened.revision = self.store.load(identity)
        return opened

    def put(self, opened: OpenCase) -> OpenCase:
        """Gives the one that is here already, if two requests have read the same case."""
        with self._lock:
            opened = self._latest[opened.id] = self._alive.setdefault(opened.id, opened)
            opened.activity = self._activities.setdefault(opened.id, opened.activity)
            self._latest.move_to_end(opened.id)
            total = sum(one.bytes for one in self._latest.values())
            while total > self._most_bytes and len(self._latest) > 1:
                total -= self._latest.popitem(last=False)[1].bytes
        return opened

    def save(self, opened: OpenCase) -> None:
        with opened.lock:
            if self._alive.get(opened.id) is not opened:  # deleted, and a borrowed case may have its ID by now
                raise Gone
            opened.revision = self.store.update(opened.id, opened.case, opened.provenance)

    def delete(self, identity: str, owner: str) -> None:
        self.store.touch(identity, owner)
        self.store.delete(identity, owner)
        with self._lock:
            self._latest.pop(identity, None)
            self._alive.pop(identity, None)
            self._activities.pop(identity, Activity()).stop()

    def tasks_under_way(self) -> int:
        with self._lock:
            return sum(task.started for activity in self._activities.values() for task in activity.live)

    def someone_waits(self) -> bool:
        with self._lock:
            return any(activity.keeps_waiting for activity in self._activities.values())

    def tidy(self) -> None:
        """Expire old cases. An open page touches its case every minute, so none of those is in use."""
        self.store.expire()
        with self._lock:
            for identity, activity in list(self._activities.items()):
                if time.monotonic() - activity.ordered_at > FORGET_ACTIVITY_SECONDS and not activity.live:
                    self._latest.pop(identity, None)
                    del self._activities[identity]
        trim_heap()
