"""The baseline: each model in fp32, called as its model card shows."""

import torch
import transformers as hf

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class PlainModel:
    def __init__(self, kind, name):
        self.processor = hf.AutoProcessor.from_pretrained(name)
        self.model = kind.from_pretrained(name, dtype=torch.float32).to(DEVICE)

    @torch.inference_mode()
    def __call__(self, **inputs):
        prepared = self.processor(**inputs, return_tensors="pt").to(DEVICE)
        return prepared, self.model(**prepared)


class PlainPerception:
    def __init__(self, detector, open_detector, segmenter, depth):
        self.detr = PlainModel(hf.AutoModelForObjectDetection, detector)
        self.owl = PlainModel(hf.AutoModelForZeroShotObjectDetection, open_detector)
        self.sam = PlainModel(hf.AutoModelForMaskGeneration, segmenter)
        self.dpt = PlainModel(hf.AutoModelForDepthEstimation, depth)

    def detect(self, image, confidence):
        """A label, a box and a score for each object."""
        found = self.detr.processor.post_process_object_detection(
            self.detr(images=image)[1], confidence, [image.size[::-1]]
        )[0]
        labels = [self.detr.model.config.id2label[label] for label in found["labels"].tolist()]
        return list(zip(labels, found["boxes"].tolist(), found["scores"].tolist(), strict=True))

    def search(self, image, phrases):
        return self.owl(images=image, text=[phrases])[1].logits.cpu()

    def segment(self, image, boxes):
        prepared, outputs = self.sam(images=image, input_boxes=[boxes or [[0, 0, 9, 9]]])
        sizes = [prepared[name] for name in ("original_sizes", "reshaped_input_sizes") if name in prepared]
        masks = self.sam.processor.post_process_masks(outputs.pred_masks, *sizes)[0]
        best = outputs.iou_scores[0].argmax(-1)
        return [masks[index, best[index]].cpu().numpy() for index in range(len(boxes))]

    def depth(self, image):
        return self.dpt(images=image)[1].predicted_depth[0].cpu().numpy()


class PlainMlm(PlainModel):
    def __init__(self, spec):
        super().__init__(hf.AutoModelForImageTextToText, spec.model)
        self.tiling = spec.options

    @torch.inference_mode()
    def answer(self, prompt):
        chat = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": prompt.text}]}]
        text = self.processor.apply_chat_template(chat, add_generation_prompt=True)
        inputs = self.processor(text=text, images=[prompt.picture], return_tensors="pt", **self.tiling).to(DEVICE)
        return self.model.generate(**inputs, max_new_tokens=32, do_sample=False)
