"""COCO annotations in place of the detectors and the segmenter."""

from collections import defaultdict
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any

import numpy as np
from pycocotools import mask as coco_mask
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, TypeAdapter, ValidationError

from .. import limits
from ..errors import GomError
from ..scene.detections import ANNOTATION, Detection, Scene
from ..scene.geometry import Box, Size, area, clipped, from_xywh, with_long_side
from ..scene.mask import LARGEST_FRAME, Mask, decode_rle
from ..scene.photo import Photo
from .files import first_problem, parse_json, read_bytes


class _Rle(BaseModel):
    size: tuple[int, int]
    counts: str | list[int]


class _Annotation(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    category_id: int | str
    bbox: Box
    segmentation: list[list[float]] | _Rle | None = None
    iscrowd: bool = False
    score: float = Field(1, ge=0, le=1)


_NAME: TypeAdapter[str] = TypeAdapter(Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)])


class CocoFile:
    """Photos are found by file name. Only the annotations that are used are checked, so a large file opens quickly."""

    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        document = parse_json(data, name)
        self._images: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._annotations: dict[Any, list[Any]] = defaultdict(list)
        try:
            self._labels = {item["id"]: _NAME.validate_python(item["name"]) for item in document["categories"]}
            for image in document["images"]:
                self._images[PureWindowsPath(image["file_name"]).name].append(image | {"id": str(image["id"])})
            for annotation in document["annotations"]:
                self._annotations[str(annotation["image_id"])].append(annotation)
        except (KeyError, TypeError, ValidationError) as error:
            detail = f" ({error} is missing)" if isinstance(error, KeyError) else ""
            raise GomError(f"{name} is not a COCO file with images, annotations and categories{detail}.") from error

    @classmethod
    def open(cls, path: str | Path) -> "CocoFile":
        return cls(read_bytes(Path(path)), Path(path).name)

    def scene(self, photo: Photo) -> Scene:
        images = self._images.get(photo.name, [])
        if len(images) != 1:
            raise GomError(f"{self.name} has {len(images) or 'no'} images named {photo.name}. It needs exactly one.")
        image, size = images[0], photo.size
        stated = image.get("width", size[0]), image.get("height", size[1])
        if stated != size:
            raise GomError(f"{self.name} gives {photo.name} as {stated[0]}x{stated[1]}, but it is {size[0]}x{size[1]}.")
        listed = self._annotations.get(image["id"], [])
        if len(listed) > limits.ANNOTATED_OBJECTS:
            raise GomError(f"{self.name} has more than {limits.ANNOTATED_OBJECTS:,} objects for {photo.name}.")
        detections, masks = [], {}
        for number, raw in enumerate(listed, 1):
            where = f"{self.name}, annotation {number} of {photo.name}"
            try:
                annotation = _Annotation.model_validate(raw)
                box = clipped(from_xywh(*annotation.bbox), size)
                if annotation.iscrowd:
                    continue
                if annotation.category_id not in self._labels:
                    raise ValueError(f"category {annotation.category_id} is not listed")
                if not area(box):
                    raise ValueError("its box has no area inside the photo")
                key = f"{ANNOTATION}:{number}"
                masks[key] = _mask(annotation.segmentation, size)
            except ValidationError as error:
                raise GomError(f"{where}: {first_problem(error)}.") from error
            except ValueError as error:
                raise GomError(f"{where}: {error}.") from error
            label = self._labels[annotation.category_id]
            detections.append(Detection(key, ANNOTATION, label, box, annotation.score, annotation.score))
        return Scene(size, tuple(detections), detected=True, annotated=True, masks=masks)


def _mask(segmentation: list[list[float]] | _Rle | None, size: Size) -> Mask | None:
    if isinstance(segmentation, _Rle):
        if segmentation.size != size[::-1]:
            raise ValueError("its mask has another size than the photo")
        return Mask.from_array(decode_rle(segmentation.counts, size))
    frame = with_long_side(size, min(max(size), LARGEST_FRAME))
    polygons = [
        (np.clip(np.reshape(points, (-1, 2)), -max(size), 2 * max(size)) * np.divide(frame, size)).ravel().tolist()
        for points in segmentation or []
        if len(points) >= 6
    ]
    if not polygons:
        return None
    return Mask.from_array(coco_mask.decode(coco_mask.merge(coco_mask.frPyObjects(polygons, frame[1], frame[0]))))
