"""Where an ID tag may go: on its object if that hides little of it, and otherwise right beside it."""

import cv2
import numpy as np

from .field import CELL, Cells, Field, Region, cheapest

OFF_OBJECT = 6.0
ON_OTHER_OBJECT = 3.0
PER_PIXEL_AWAY = 0.5
DETACHED = 30.0
OFF_CENTRE = 3.0


class TagMark:
    def __init__(self, field: Field, region: Region, size: np.ndarray, pinned: np.ndarray | None) -> None:
        width, height = size.tolist()
        self.field, self.region, self.size = field, region, (width, height)
        self.cells = field.cells_for(width, height)
        self.corner: Cells | None = None
        self.pinned = pinned is not None
        if not field.fits(self.cells):
            return
        self.on_own = field.over_boxes(region.own, self.cells, mean=True)
        if pinned is not None:
            self.own_cost = 5 * field.distances(pinned, self.cells)
            return
        away = cv2.distanceTransform(1 - region.own, cv2.DIST_L2, 3)
        nearest = cv2.erode(away, np.ones(self.cells[::-1], np.uint8), anchor=(0, 0))
        gap = np.maximum(nearest[: self.on_own.shape[0], : self.on_own.shape[1]] - 1, 0) * CELL
        reach = CELL * cv2.countNonZero(region.own) ** 0.5 + width / 2
        self.own_cost = (
            OFF_OBJECT * (1 - self.on_own)
            + ON_OTHER_OBJECT * (field.over_boxes(field.occupied, self.cells, mean=True) - self.on_own)
            + PER_PIXEL_AWAY * gap
            + np.float32(DETACHED) * (gap > 5)
            + OFF_CENTRE / reach * field.distances(region.heart, self.cells)
        )

    def settle(self) -> None:
        field = self.field
        if not field.fits(self.cells):
            return
        if self.corner:
            field.add_text(self.corner, self.cells, -1)
        self.corner = cheapest(field.over_boxes(field.for_text, self.cells) + self.own_cost)
        if self.corner:
            field.add_text(self.corner, self.cells, 1)

    def leader_end(self) -> np.ndarray | None:
        """The point on the object that the tag points at, unless it lies on the object anyway."""
        if self.corner is None or self.on_own[self.corner[::-1]] > 0.5:
            return None
        if cv2.countNonZero(self.region.own) < 60:
            return self.region.heart
        middle = (np.array(self.corner) + np.array(self.cells) / 2) * self.field.cell
        outside = np.hypot(*np.maximum(abs(self.region.anchors - middle) - np.array(self.size) / 2, 0).T)
        return self.region.anchors[abs(outside - 8).argmin()]
