"""The saved case: a zip file with case.json and pictures. docs/formats.md describes it."""

import io
import zipfile
import zlib
from dataclasses import replace
from typing import Literal

from PIL import Image
from pydantic import Field, ValidationError

from .. import limits
from ..answering.answer import Answer, State
from ..answering.conditions import choose
from ..answering.prompts import Prompt, Tagged
from ..cases.case import Case
from ..errors import GomError
from ..graph.edits import Edit
from ..language.kinds import Kind
from ..models.catalog import Sends
from ..models.protocols import Decoding
from ..scene.geometry import clipped
from ..scene.photo import FORMATS, Photo, encode
from ..settings import Settings
from .files import first_problem, parse_json
from .migrations import settings_of_format_1
from .scene_record import Record, SceneRecord

CASE_FORMAT = 2
MOST_ANSWERS = 64
LARGEST_PICTURE = 4096


class AnswerRecord(Record):
    condition: str
    picture: str  # a file in the zip
    prompt: str
    tagged: list[Tagged]
    edges: int
    signature: str
    question: str
    task: Literal["vqa", "rec"]
    model: str
    decoding: Decoding
    text: str
    state: State
    error: str | None
    seconds: float
    given: str = ""
    given_because: str = ""
    measured: dict[Kind, Sends] = {}  # noqa: RUF012


class CaseRecord(Record):
    format: Literal[1, 2]
    photo_name: str
    scene: SceneRecord
    question: str = Field(max_length=limits.QUESTION_CHARACTERS)
    settings: Settings
    conditions: list[str]
    edits: list[Edit] = Field(max_length=limits.EDITS)
    answers: list[AnswerRecord] = Field(max_length=MOST_ANSWERS)
    earlier_answers: list[AnswerRecord] = Field(max_length=MOST_ANSWERS)
    notes: str = Field(max_length=limits.NOTE_CHARACTERS)


def dumps(case: Case) -> bytes:
    """Pictures are encoded anew, so no metadata of the photo comes along."""
    files = {"preview.png": encode(case.photo.preview, "PNG")}
    if case.photo.source is not None:
        clean = case.photo.source_is_clean
        files["photo.jpg"] = case.photo.source if clean else encode(case.photo.full(), "JPEG", 95)

    def saved(answer: Answer) -> AnswerRecord:
        prompt, data = answer.prompt, encode(answer.prompt.picture, "PNG")
        picture = next((name for name, known in files.items() if known == data), f"sent/{len(files)}.png")
        files[picture] = data
        return AnswerRecord(
            condition=prompt.condition, picture=picture, prompt=prompt.text, tagged=list(prompt.tagged),
            edges=prompt.edges, signature=prompt.signature, question=answer.question, task=answer.task,  # type: ignore[arg-type]
            model=answer.model, decoding=answer.decoding, text=answer.text, error=answer.error, seconds=answer.seconds,
            state="stopped" if answer.state in ("waiting", "streaming") else answer.state,
            given=prompt.what, given_because=prompt.why, measured=dict(prompt.measured),
        )  # fmt: skip

    record = CaseRecord(
        format=2,
        photo_name=case.photo.name,
        scene=SceneRecord.of(case.scene),
        question=case.question,
        settings=case.settings,
        conditions=case.conditions,
        edits=list(case.edits),
        answers=[saved(answer) for answer in case.answers],
        earlier_answers=[saved(answer) for answer in case.earlier_answers],
        notes=case.notes,
    )
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("case.json", record.model_dump_json(), zipfile.ZIP_DEFLATED)
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def loads(data: bytes, name: str) -> Case:
    """No model is needed."""
    too_large = GomError(f"{name} is past the limit of {limits.CASE_BYTES // 2**20} MB for a saved case.")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(entry.file_size for entry in archive.infolist())
            if unpacked > limits.CASE_BYTES or archive.getinfo("case.json").file_size > limits.CASE_RECORD_BYTES:
                raise too_large
            document = parse_json(archive.read("case.json"), name)
            version = document.get("format") if isinstance(document, dict) else None
            if isinstance(version, int) and version > CASE_FORMAT:
                raise GomError(f"{name} was saved by a newer gom-inspector (format {version}). Upgrade to open it.")
            if version == 1 and isinstance(document.get("settings"), dict):
                document["settings"] = settings_of_format_1(document["settings"])
            try:
                return _restore(CaseRecord.model_validate(document), archive)
            except GomError as error:
                raise ValueError(str(error).rstrip(".")) from error
    except ValidationError as error:
        raise GomError(f"{name} is damaged ({first_problem(error)}). Save it again from the inspector.") from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        KeyError,
        ValueError,
        EOFError,
        OSError,
        RuntimeError,
        Image.DecompressionBombError,
    ) as error:
        raise GomError(f"{name} is damaged or is not a saved case ({error}). Copy or save it again.") from error


def _restore(record: CaseRecord, archive: zipfile.ZipFile) -> Case:
    scene = record.scene.restore()
    photo = Photo.from_bytes(archive.read("preview.png"), "its photo")
    source = archive.read("photo.jpg") if photo.size != scene.size else None
    if source is not None and Image.open(io.BytesIO(source), formats=FORMATS).size != scene.size:
        raise ValueError("the photo has another size than its scene")
    if any(edit.box and clipped(edit.box, scene.size) != edit.box for edit in record.edits):
        raise ValueError("an edit lies outside the photo")
    pictures: dict[str, Image.Image] = {}

    def restored(saved: AnswerRecord) -> Answer:
        if saved.picture not in pictures:
            picture = Image.open(io.BytesIO(archive.read(saved.picture)), formats=["PNG"])
            if max(picture.size) > LARGEST_PICTURE:
                raise ValueError("a picture is too large")
            pictures[saved.picture] = picture.convert("RGB")
        condition = choose([saved.condition])[0]
        prompt = Prompt(
            condition, pictures[saved.picture], saved.prompt, tuple(saved.tagged), saved.edges, saved.signature,
            saved.given, saved.given_because, saved.measured,
        )  # fmt: skip
        return Answer(
            prompt, saved.question, saved.task, saved.model, saved.decoding, saved.text, saved.state, saved.error,
            saved.seconds,
        )  # fmt: skip

    case = Case(
        photo=replace(photo, name=record.photo_name, size=scene.size, source=source, source_is_clean=True),
        scene=scene,
        question=record.question,
        settings=record.settings,
        conditions=choose(record.conditions),
        edits=tuple(record.edits),
        answers=[restored(answer) for answer in record.answers],
        earlier_answers=[restored(answer) for answer in record.earlier_answers],
        notes=record.notes,
    )
    case.graph()  # refuse now what could not be shown later
    return case
