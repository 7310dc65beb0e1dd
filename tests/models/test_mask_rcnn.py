import numpy as np
import pytest
import torch
from PIL import Image

from gom_core.models.catalog import load_set
from gom_core.models.hardware import Hardware

pytest.importorskip("detectron2", reason="needs detectron2, from conda-forge")


def test_mask_rcnn_gets_bgr_and_gives_shares_of_the_photo_with_coco_names():
    from gom_core.models.mask_rcnn import MaskRcnnDetector

    torch.manual_seed(0)
    spec = load_set("paper").detectors[1].model_copy(update={"options": {"weights": ""}})
    detector, seen = MaskRcnnDetector(spec, Hardware("cpu", torch.float32)), []
    model = detector.predictor.model
    model.pixel_std.fill_(1e6)  # untrained, its activations would overflow
    model.roi_heads.box_predictor.cls_score.bias.data[41] = 8
    model.register_forward_hook(
        lambda _, inputs, outputs: seen.append((inputs[0][0]["image"], outputs[0]["instances"]))
    )
    found = detector.detect(Image.new("RGB", (640, 160), "red"))
    pixels, instances = seen[0]
    assert pixels[:, 0, 0].tolist() == [0, 0, 255]
    assert set(found["labels"]) == {"cup"}
    assert np.allclose(found["boxes"] * (640, 160, 640, 160), instances.pred_boxes.tensor.numpy(), atol=0.01)
