"""Sessions of a coding agent, in Claude Code's format. All are model-written."""

from tests.samples import write_log

INTERRUPTED = None


def read(path):
    return "Read", {"file_path": path}, f"1\t# the text of {path}\n2\tlimit = 10"


def grep(word, path):
    return "Grep", {"pattern": word}, f"Found 1 file\n{path}"


def edit(path, new="limit = 20"):
    arguments = {"file_path": path, "old_string": "limit = 10", "new_string": new}
    return "Edit", arguments, f"The file {path} has been updated."


def write(path, text="assert True"):
    return "Write", {"file_path": path, "content": text}, f"File created successfully at: {path}"


def shell(command, output=""):
    return "Bash", {"command": command}, output


def pytest_run(passes=True, command="pytest -q"):
    return shell(command, "12 passed in 0.4s" if passes else "Exit code 1\n1 failed, 11 passed")


def commit(message="Save the work"):
    return shell(f'git add -A && git commit -m "{message}"', f"[main 3f9a2c1] {message}")


def fix(module, word, *, passes=True):
    """A turn: the request, the calls and the agent's last words."""
    path = f"/repo/src/{module}.py"
    calls = [grep(word, path), read(path), edit(path), pytest_run(passes)]
    return f"Fix the bug in the {module} {word} handling", calls, "I changed the limit."


def session_lines(turns, name="monday"):
    contents = []
    for request, calls, answer in turns:
        contents.append(("user", request))
        for tool, arguments, output in calls:
            call = f"{name}-call-{len(contents)}"
            use = {"type": "tool_use", "id": call, "name": tool, "input": arguments}
            result = {"type": "tool_result", "tool_use_id": call, "content": output}
            result["is_error"] = output.startswith("Exit code")
            contents += [("assistant", [use]), ("user", [result])]
        stopped = ("user", "[Request interrupted by user]")
        contents.append(stopped if answer is INTERRUPTED else ("assistant", answer))
    return [
        {
            "type": role,
            "sessionId": name,
            "uuid": f"{name}-{number}",
            "parentUuid": f"{name}-{number - 1}" if number else None,
            "message": {"role": role, "content": content},
        }
        for number, (role, content) in enumerate(contents)
    ]


def write_session(folder, turns, name="monday", file=None):
    folder.mkdir(exist_ok=True)
    return write_log(folder / f"{file or name}.jsonl", session_lines(turns, name))


def adding(package):
    calls = [shell(f"uv add {package}", f"Installed {package}"), pytest_run()]
    return f"Add {package} as a dependency", calls, "It is added."


def covering(module):
    calls = [read(f"/repo/src/{module}.py"), write(f"/repo/tests/test_{module}.py"), pytest_run()]
    return f"Write tests for the {module} module", calls, "I added the tests."


COMMITTING = "Commit this", [shell("git status", "modified: a.py"), commit()], "Committed."
WEEK = {
    "monday": [fix("billing", "rounding"), COMMITTING, covering("billing"), adding("httpx")],
    "tuesday": [
        fix("export", "timezone", passes=False),
        (
            "No, that's wrong. Keep the stamps in UTC",
            [edit("/repo/src/export.py", "zone = UTC"), pytest_run()],
            "They stay in UTC now.",
        ),
        covering("export"),
        ("Rename the package", [shell("ls", "src tests")], INTERRUPTED),
        adding("rich"),
    ],
    "friday": [fix("login", "timeout"), ("Thanks! Commit it", *COMMITTING[1:])],
}
