"""The manual's addresses, and which of its pages explains each page of the app."""

from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from legomem_core.ui.manual.rendering import README, manual_files, page_html

EXPLAINED_IN = {
    "Overview": "tutorial.md",
    "Trajectories": "logs.md",
    "Review": "review.md",
    "Map": "retrieval.md#the-map",
    "Retrieval": "retrieval.md",
    "Compare": "studies.md#compare",
    "Studies": "studies.md",
    "Settings": "models.md",
    "Connect your agent": "agents.md",
}


def manual_url(title: str) -> str:
    return f"./manual/docs/{EXPLAINED_IN[title]}"


def _answer(request: Request) -> Response:
    path = request.path_params.get("path")
    if not path:
        return RedirectResponse(f"/manual/{README}")
    file = manual_files().get(path)
    if file and file.suffix == ".png":
        return FileResponse(file)
    return HTMLResponse(page_html(path), 200 if file else 404)


MANUAL = [Route("/manual", _answer), Route("/manual/{path:path}", _answer)]
