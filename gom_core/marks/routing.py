"""Where an arrow and its label may go. They are chosen together, from a few dozen curves and spots along each.

Points are complex numbers here: x + iy.
"""

import numpy as np

from .field import FORBIDDEN, Cells, Field, Region, cheapest

# The way from head to tail: "cup left_of plate" points right.
HEADING = {"left_of": 1, "right_of": -1, "above": 1j, "below": -1j}
END_PAIRS = 14
# The control point's offset: a share of the length plus pixels, so that a short arrow can still swing out.
BEND_SHARE = np.array([0.1, -0.1, 0.25, -0.25, 0.3, -0.3])
BEND_PIXELS = np.array([0, 0, 10, -10, 50, -50])
BEND_COST = np.array([0, 0.05, 0.7, 0.75, 2.5, 2.55])
LABEL_ALONG = np.repeat([0.5, 0.38, 0.62, 0.25, 0.75], 3)
LABEL_SIDE = np.tile([0, 1, -1], 5)
LABEL_COST = 4 * abs(LABEL_ALONG - 0.5) + 2.5 * abs(LABEL_SIDE)
DETACHED_LABEL = 45.0
SAMPLES = 28


def _basis(t: np.ndarray) -> np.ndarray:
    return np.stack([(1 - t) ** 2, 2 * t * (1 - t), t**2]).astype(complex)


_CURVE, _DENSE = _basis(np.linspace(0, 1, SAMPLES)), _basis(np.linspace(0, 1, 200))
_AT_LABEL = _basis(LABEL_ALONG)
_SLOPE_AT_LABEL = np.stack([LABEL_ALONG - 1, 1 - 2 * LABEL_ALONG, LABEL_ALONG]).astype(complex)


def curve(controls: np.ndarray) -> np.ndarray:
    """Points along quadratic curves, from (..., 3) control points."""
    return controls @ _CURVE


class ArrowMark:
    def __init__(
        self, field: Field, head: Region, tail: Region, relation: str, label: tuple[float, float] | None
    ) -> None:
        self.field, self.label_size = field, label
        self.choice: int | None = None
        self.corner: Cells | None = None
        self.detached = False
        start, end, cost = _end_pairs(head, tail, relation, label)
        chord = (end - start)[:, None]
        middle = (start + end)[:, None] / 2 + 1j * chord * (BEND_SHARE + BEND_PIXELS / np.maximum(abs(chord), 1e-3))
        bends = len(BEND_SHARE)
        self.controls = np.stack([start.repeat(bends), middle.ravel(), end.repeat(bends)], 1)
        points = curve(self.controls)
        width, height = field.extent
        leaves = (
            (abs(points.real - width / 2) > width / 2 - 1) | (abs(points.imag - height / 2) > height / 2 - 1)
        ).any(1)
        length = abs(points[:, 9::9] - points[:, :-9:9]).sum(1)
        self.own_cost = (cost[:, None] + BEND_COST).ravel() + 0.4 * np.maximum(32 - length, 0) + FORBIDDEN * leaves
        self.step, self.samples, self.span = length / SAMPLES, field.index(points), float(abs(chord[0, 0]))
        if label:
            self.cells = field.cells_for(*label)
            self._label_spots(label)

    def _label_spots(self, size: tuple[float, float]) -> None:
        field, (across, down) = self.field, self.cells
        slope = self.controls @ _SLOPE_AT_LABEL
        normal = 1j * slope / np.maximum(abs(slope), 1e-6)
        # Beside the arrow, the box just touches it.
        clearance = np.minimum(
            size[0] / np.maximum(abs(normal.real), 1e-3), size[1] / np.maximum(abs(normal.imag), 1e-3)
        )
        centres = self.controls @ _AT_LABEL + normal * (LABEL_SIDE * (clearance / 2 + 1.5))
        columns = np.rint(centres.real / field.cell[0] - across / 2).astype(np.int32)
        rows = np.rint(centres.imag / field.cell[1] - down / 2).astype(np.int32)
        self.columns = columns.clip(0, max(0, field.columns - across))
        self.rows = rows.clip(0, max(0, field.rows - down))
        x, y = (self.columns + across / 2) * field.cell[0], (self.rows + down / 2) * field.cell[1]
        pushed_off = (abs(x - centres.real) > 2.1 + (LABEL_SIDE == 0) * size[0] / 2) | (
            abs(y - centres.imag) > 2.1 + (LABEL_SIDE == 0) * size[1] / 2
        )
        self.spot_cost = LABEL_COST + FORBIDDEN * pushed_off
        # The label must leave its own arrow's start and head in view.
        for end, room in ((self.controls[:, :1], 9), (self.controls[:, 2:], 18)):
            gap = np.maximum(abs(x - end.real) - size[0] / 2, abs(y - end.imag) - size[1] / 2)
            self.spot_cost += np.maximum(room - gap, 0) * np.where(LABEL_SIDE, 0.25, 1) + FORBIDDEN * (gap < 3)

    def claim_ends(self) -> None:
        """Take a route without a label, so that no text can later shut this arrow out. A tag in the way must move."""
        self.choice = int(self._route_costs(DETACHED_LABEL).argmin())
        self.path = self.field.index(self.controls[self.choice] @ _DENSE)
        self._mark(1)

    def _route_costs(self, end_limit: float = np.inf) -> np.ndarray:
        ends = np.minimum(self.field.for_ends.ravel()[self.samples[:, :: SAMPLES - 1]], end_limit).sum(1)
        return self.own_cost + ends + self.field.for_arrows.ravel()[self.samples].sum(1) * self.step

    def settle(self) -> None:
        field = self.field
        self._mark(-1)
        cost = self._route_costs()
        self.choice, self.corner = int(cost.argmin()), None
        if cost[self.choice] > FORBIDDEN / 2 or (self.label_size and not field.fits(self.cells)):
            self.choice = None
            return
        if self.label_size:
            under_label = field.over_boxes(field.for_text, self.cells)
            together = cost[:, None] + self.spot_cost + under_label[self.rows, self.columns]
            route, spot = divmod(int(together.argmin()), together.shape[1])
            self.detached = together[route, spot] > cost[self.choice] + DETACHED_LABEL
            if not self.detached:
                self.choice, self.corner = route, (int(self.columns[route, spot]), int(self.rows[route, spot]))
        self.path = field.index(self.controls[self.choice] @ _DENSE)
        if self.detached:
            self._detach_label()
        self._mark(1)

    def _detach_label(self) -> None:
        """No room along the arrow: take the nearest free spot, which a dashed leader ties to it."""
        field = self.field
        field.add_arrow(self.path, 1)
        cost = field.over_boxes(field.for_text, self.cells) + 0.4 * field.distances(self.middle, self.cells)
        field.add_arrow(self.path, -1)
        self.corner = cheapest(cost)
        if self.corner is None:
            self.choice = None

    @property
    def middle(self) -> np.ndarray:
        point = self.controls[self.choice] @ _AT_LABEL[:, 0]
        return np.array([point.real, point.imag])

    def _mark(self, sign: int) -> None:
        if self.choice is not None:
            self.field.add_arrow(self.path, sign)
            if self.corner:
                self.field.add_text(self.corner, self.cells, sign)


def _end_pairs(
    head: Region, tail: Region, relation: str, label: tuple[float, float] | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Starts, ends and costs of the best ways to join the two, spread over both objects."""
    starts, ends = head.anchors @ (1, 1j), tail.anchors @ (1, 1j)
    chords = ends - starts[:, None]
    length = np.maximum(abs(chords), 1e-3)
    ideal = 62 + ((label[0] * abs(chords.real) + label[1] * abs(chords.imag)) / length if label else 0)
    cost = 0.012 * length + 0.06 * np.maximum(ideal - length, 0) + 20 * (length < 7)
    # An end near the middle of its object is plainer than one in a far corner.
    cost += 0.01 * (abs(starts - head.heart @ (1, 1j))[:, None] + abs(ends - tail.heart @ (1, 1j)))
    if relation in HEADING:
        agreement = (chords / HEADING[relation]).real / length
        cost += 7 * (1 - agreement) + 40 * (agreement < 0.05)
    # Anchors of a small object coincide; each place is tried once.
    cost += FORBIDDEN * (
        np.tril(starts == starts[:, None], -1).any(1)[:, None] | np.tril(ends == ends[:, None], -1).any(1)
    )
    count = len(starts)
    each = np.arange(count)
    best = np.unique(np.concatenate([each * count + cost.argmin(1), cost.argmin(0) * count + each]))
    best = best[cost.ravel()[best].argsort(kind="stable")[:END_PAIRS]]
    return starts[best // count], ends[best % count], cost.ravel()[best]
