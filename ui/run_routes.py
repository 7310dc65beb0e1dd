"""Routes for going through a run."""

from typing import Any, Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from gom_core.errors import GomError
from gom_core.evaluation.findings import Cause
from gom_core.evaluation.review import Entry, Query, Review
from gom_core.evaluation.tabulate import as_csv

from .http import PlainErrors, as_download, as_json, as_picture, thumbnail
from .runs import Runs
from .view import view
from .workspace import Reviewing, Workspaces

PAGE = 30


class Listing(BaseModel):
    run: str = ""
    query: Query = Query()
    page: int = Field(0, ge=0)


class Opening(BaseModel):
    run: str
    id: str
    query: Query
    step: Literal[-1, 0, 1] = 0


class Tagging(BaseModel):
    run: str
    id: str
    causes: list[Cause] | None = None
    note: str | None = None


def run_routes(runs: Runs, workspaces: Workspaces) -> APIRouter:
    router = APIRouter(prefix="/gom/{token}/runs", route_class=PlainErrors)

    def review_for(token: str, name: str) -> Review:
        workspaces.get(token)
        return runs.get(name)

    @router.post("/list")
    def gallery(token: str, message: Listing) -> Response:
        names = list(runs.available())
        if not names:
            return as_json({"runs": []})
        name = message.run if message.run in names else names[0]
        try:
            review = review_for(token, name)
        except GomError as error:  # the other runs must stay within reach
            return as_json({"runs": names, "run": name, "problem": str(error)})
        query = review.completed(message.query)
        entries, findings = review.select(query), review.findings.all()
        rescored = [finding.rescored for finding in findings if finding.rescored]
        return as_json({
            "runs": names, "run": name, "query": query.model_dump(), "columns": list(review.columns),
            "types": sorted({entry.item.type for entry in review.entries.values()} - {""}),
            "total": len(review.entries), "matching": len(entries), "pageSize": PAGE,
            "cards": [_card(review, entry, query) for entry in entries[message.page * PAGE :][:PAGE]],
            "tally": review.findings.tally(), "corrected": sum(bool(finding.edits) for finding in findings),
            "rescored": [(result.before, result.after) for result in rescored],
        })  # fmt: skip

    @router.post("/open")
    def open_case(token: str, message: Opening) -> Response:
        workspace, review = workspaces.get(token), runs.get(message.run)
        query, identity = review.completed(message.query), message.id
        review.entry(identity)
        if message.step:
            # By the run's own order, since tagging a case may take it out of the filter.
            matching = {entry.item.id for entry in review.select(query)}
            order = list(review.entries)[:: message.step]
            identity = next((other for other in order[order.index(identity) + 1 :] if other in matching), "")
            if not identity:
                raise GomError(
                    f"This is the {'last' if message.step > 0 else 'first'} case that the filter lets through."
                )
        workspace.open(review.case(identity, query), "", Reviewing(message.run, identity, query))
        workspaces.trim()
        return as_json(view(workspace))

    @router.post("/card")
    def card(token: str, message: Opening) -> Response:
        review = review_for(token, message.run)
        query = review.completed(message.query)
        ids = [entry.item.id for entry in review.select(query)]
        place = {"position": ids.index(message.id) + 1 if message.id in ids else None, "matching": len(ids)}
        return as_json(_card(review, review.entry(message.id), query) | place | {"tally": review.findings.tally()})

    @router.post("/tag")
    def tag(token: str, message: Tagging) -> Response:
        review = review_for(token, message.run)
        review.findings.update(
            review.entry(message.id).item.id, **message.model_dump(include={"causes", "note"}, exclude_none=True)
        )
        return as_json({})

    @router.get("/thumbnail")
    def picture(token: str, run: str, id: str) -> Response:
        return as_picture(thumbnail(review_for(token, run).photo(id)))

    @router.get("/findings")
    def findings_csv(token: str, run: str) -> Response:
        review = review_for(token, run)
        rows: list[Any] = [
            ("id", "image", "question", "truth", "causes", "note", "edits", "score", "score after correction")
        ]
        for finding in review.findings.all():
            item, again = review.entry(finding.id).item, finding.rescored
            scores = (again.before, again.after) if again else (None, None)
            rows.append(
                (
                    item.id,
                    item.image,
                    item.question,
                    item.truth,
                    finding.causes,
                    finding.note,
                    len(finding.edits),
                    *scores,
                )
            )
        return as_download(as_csv(rows), f"{run}-findings.csv")

    return router


def _card(review: Review, entry: Entry, query: Query) -> dict[str, Any]:
    item, finding = entry.item, review.findings.get(entry.item.id)
    cells = {name: entry.cells[name] for name in (query.baseline, query.subject) if name in entry.cells}
    return {
        "id": item.id,
        "question": item.question,
        "truth": ", ".join(dict.fromkeys(item.answers)),
        "box": item.box,
        "cells": [{"column": name, "prediction": cell.prediction, "score": cell.score} for name, cell in cells.items()],
    } | finding.model_dump(include={"causes", "note", "rescored"}) | {"edits": len(finding.edits)}  # fmt: skip
