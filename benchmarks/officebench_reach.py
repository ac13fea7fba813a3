"""Which OfficeBench tasks the office's tools cannot solve.

    python benchmarks/officebench_reach.py FOLDER

For each task this makes the end state that its checks ask for, with the tools alone.
It reads the checks, which no agent may do. So it shows what the tools can reach, and no more.
It also names the pictures and scans in which OCR finds no text.

At 4434746 it reaches 297 of the 300 tasks. The reference file of 1-14/2 is missing, the checks of
3-82/0 read a Word file as a workbook, and 3-8/6 wants no copy of an email in its sender's mailbox.
3-62/0 is reached only by copying the expected PDF, which lies in its workspace.

Our checks treat the published ones' oddities as follows:

- The published evaluator raises on a missing mailbox, which makes `not_contain` false. Here such a
  mailbox does not contain the words. These are the 7 verdicts that differ on untouched workspaces.
- 2-48/0, 3-8/0, 3-29/0, 3-30/0 and 3-32/0 have `file` beside a check's arguments, and could never
  pass. Here it is read from there.
- 1-2/1, 1-11/3, 2-16/0 and 2-25/0 pass when nothing is done. They are kept.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path, PurePosixPath
from posixpath import normpath

from legomem_core.office.environment import Office
from legomem_core.office.formats import image
from legomem_core.office.formats.conversion import text_of
from legomem_core.office.formats.unreadable import UnreadableError
from legomem_core.office.formats.xlsx import Sheet
from legomem_core.office.officebench.tasks import load_tasks

_STAMP = re.compile(r"(?:DT(START|END):)?(\d{8})(?:T(\d{2,6}))?Z?", re.IGNORECASE)


def reach(office, task):
    """Returns the answer."""
    words, cells, copied = defaultdict(list), defaultdict(dict), set()
    for check in task.checks:
        name, wanted = check.name, check.arguments
        path = normpath(wanted.path or wanted.result_file or wanted.output_file or ".")
        reference = check.references().get(wanted.expected_file.rpartition("reference/")[2])
        if name == "contain" and wanted.doc_type == "email":
            _mail(office, wanted.username, "Note", wanted.keywords)
        elif name in ("contain", "file_exist", "diff_contain_text"):
            words[path] += wanted.keywords if name == "contain" else []
        elif name.startswith("excel_cell"):
            cells[path] |= {(m.row, m.col): m.value or "1" for m in wanted.matches}
        elif name == "exact_match" and wanted.doc_type != "xlsx":
            office.call("system", "copy_file", {"file": wanted.expected_file, "to": path})
            copied.add(path)
        elif name == "exact_match":
            rows = enumerate(Sheet(reference).rows, 1)
            cells[path] |= {(r, c): text for r, row in rows for c, text in enumerate(row, 1)}
        elif name in ("file_not_exist", "not_contain") and path.startswith("data/"):
            office.call("system", "delete_file", {"file": path})
    for path in {*words, *cells} - {"data/answer.txt"} - copied:
        _make(office, path, words[path], cells[path])
    return " ".join(words["data/answer.txt"]) or "Done"


def _make(office, path, words, cells):
    place, text = PurePosixPath(path), "\n".join(words) or "Note"
    if place.parts[0] == "calendar":
        _events(office, place.stem, words)
    elif place.parts[0] == "emails":
        _mail(office, place.parts[1], place.stem, words)
    elif place.suffix == ".xlsx":
        last = max((row for row, _ in cells), default=0)
        cells = cells | {(last + n, 1): word for n, word in enumerate(words, 1)}
        cells = {(1, 1): "Name"} | cells if cells else {}
        height, width = (max(sizes) for sizes in zip((1, 1), *cells, strict=True))
        rows = [[cells.get((r + 1, c + 1), "") for c in range(width)] for r in range(height)]
        office.call(
            "excel", "write_sheet", {"file": path, "rows": "\n".join(map(" | ".join, rows))}
        )
    else:
        office.call("system", "delete_file", {"file": path})
        if place.suffix in (".docx", ".pdf", ".jpg", ".png"):
            office.call("system", "write_text", {"file": "draft", "text": text})
            office.call("pdf", "convert_file", {"file": "draft.txt", "to": path})
            office.call("system", "delete_file", {"file": "draft.txt"})
        else:
            file = path if place.suffix else f"{path}/note.txt"
            office.call("system", "write_text", {"file": file, "text": text})


def _mail(office, person, subject, words):
    office.call("email", "send_email", {"to": person, "subject": subject, "body": "\n".join(words)})


def _events(office, person, words):
    for n, word in enumerate(words or ["Note"]):
        start, end = f"2030-01-{n % 28 + 1:02} 09:00", "09:30"
        if stamp := _STAMP.fullmatch(word):
            clock = (stamp[3] or "").ljust(4, "0")
            moment = f"{stamp[2]} {clock[:2]}:{clock[2:4]}"
            ending = (stamp[1] or "").upper() == "END"
            start, end = ("2000-01-01 09:00", moment) if ending else (moment, "2040-01-01 09:00")
            word = "Note"
        event = {"people": person, "title": word, "start": start, "end": end}
        office.call("calendar", "create_event_for", event)


def main(folder):
    tasks, unreachable = load_tasks(folder), 0
    for task in tasks:
        with Office(task) as office:
            if not (verdict := office.verdict(reach(office, task))).passed:
                unreachable += 1
                print(task.id, *verdict.reasons)
    print(f"{len(tasks) - unreachable} of {len(tasks)} can be reached", flush=True)
    files = {
        content: (task.family, path)
        for task in tasks
        for path, content in task.stage.files().items()
        if path.endswith((".pdf", *image.SUFFIXES))
    }
    blank = [place for content, place in files.items() if not _has_text(place[1], content)]
    print(f"No text in {len(blank)} of {len(files)} different pictures and PDFs:", *blank, sep="\n")


def _has_text(path, content):
    try:
        return bool("".join(text_of(path, content)).strip())
    except UnreadableError:
        return False


if __name__ == "__main__":
    main(Path(sys.argv[1]))
