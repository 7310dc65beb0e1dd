"""What the page's routes share: plain error messages, bounded bodies, and responses."""

import json
from collections.abc import Callable, Coroutine
from typing import Any
from urllib.parse import quote

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import ValidationError

from gom_core.errors import GomError
from gom_core.formats.files import first_problem
from gom_core.scene.geometry import with_long_side
from gom_core.scene.photo import Photo, encode

from .workspace import Expired

LARGEST_MESSAGE = 256 * 1024
PRIVATE = {"Cache-Control": "private, max-age=3600", "X-Content-Type-Options": "nosniff"}


class PlainErrors(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_plainly(request: Request) -> Response:
            try:
                if (
                    self.body_field
                    and int(request.headers.get("content-length", LARGEST_MESSAGE + 1)) > LARGEST_MESSAGE
                ):
                    raise GomError("That is more text than the page takes. Shorten it.")
                return await handle(request)
            except GomError as error:
                return as_json({"error": str(error)}, 410 if isinstance(error, Expired) else 400)
            except (ValidationError, RequestValidationError) as error:
                return as_json({"error": f"That is not possible: {first_problem(error)}."}, 400)  # type: ignore[arg-type]

        return handle_plainly


async def body_within(request: Request, limit: int, name: str) -> bytes:
    data = bytearray()
    async for chunk in request.stream():
        data += chunk
        if len(data) > limit:
            raise GomError(f"{name} is past the limit of {limit // 2**20} MB.")
    return bytes(data)


def as_json(content: Any, status: int = 200) -> Response:
    return Response(json.dumps(content), status, {"Cache-Control": "no-store"}, "application/json")


def as_picture(data: bytes, kind: str = "jpeg") -> Response:
    return Response(data, headers=PRIVATE, media_type=f"image/{kind}")


def as_download(data: bytes, name: str) -> Response:
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, errors='replace')}",
        "Cache-Control": "no-store",
    }
    return Response(data, headers=headers, media_type="application/octet-stream")


def thumbnail(photo: Photo) -> bytes:
    return encode(photo.preview.resize(with_long_side(photo.size, 320), reducing_gap=2), "JPEG", 80)
