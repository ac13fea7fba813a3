"""What a harness writes in the user's name, and which words of a turn are the user's own."""

import re

_TAGS = (
    r"system-reminder|local-command-\w+|bash-(?:input|stdout|stderr)|ide_\w+|task-notification"
    r"|command-message|user-prompt-submit-hook|teammate-message"  # Claude Code
    r"|environment_context|user_instructions|turn_aborted|user_shell_command|user_action"
    r"|subagent_notification|codex_internal_context|recommended_plugins"  # Codex
    r"|session_context|hook_context|state_snapshot|qwen:[\w-]+|environment_details"
)
_OPENING = re.compile(
    rf"<(?P<tag>{_TAGS})(?: [^<>\n]{{0,200}})?>|(?P<agents>^# AGENTS\.md instructions\b)"
    r"|(?P<files>--- Content from referenced files ---)"
    r"|\[Request interrupted by user[^\]\n]{0,40}\]",
    re.MULTILINE,
)
_NUDGES = (
    "Please proceed to the next step using your best judgement",  # Inspect
    "Please continue working on the task on whatever approach",  # OpenHands
    "Now proceed and carry out this plan.",  # smolagents
    "System: Please continue.",  # Gemini CLI
    "This is the Gemini CLI. We are setting up",
    "This is the Qwen Code. We are setting up",
)
_WRAPPINGS = {
    "<pr_description>": r"<pr_description>\s*(?:Consider the following PR description:)?(.*?)"
    r"(?:</pr_description>|\Z)",
    "<issue_description>": r"<issue_description>(.*?)(?:</issue_description>|\Z)",
    "<task": r"<task(?:_description)?>(.*?)(?:</task(?:_description)?>|\Z)",
    "Please solve this issue: ": r"^Please solve this issue: (.*?)(?:^You can execute bash|\Z)",
    "Here's the issue text:": r"^ISSUE:\r?\n(.*?)(?:^INSTRUCTIONS:|\Z)",
    "submitted this task by your manager": r"^Task:\r?\n(.*?)(?:^---\r?\nYou're helping|\Z)",
    "New task:\n": r"\ANew task:\n(.*)",
    "escription": r"(?i)^-* ?(?:new )?task description:? ?-*\r?\n(.*?)"
    r"(?:^-+ END OF|^Current terminal state:|\Z)",
    "DESCRIPTION": r"^-* ?(?:NEW )?TASK DESCRIPTION:? ?-*\r?\n(.*?)(?:^-+ END OF|\Z)",
}
"""A text that gives a harness's prompt away, and where the task stands in that prompt."""


def typed_in(turn: str) -> str:
    """A user's turn without the blocks that a harness added to it."""
    if turn[:100].lstrip().startswith(_NUDGES):
        return ""
    if "<" not in turn and "[Request int" not in turn and "--- Content" not in turn:
        return turn
    kept, position, unclosed = [], 0, set()
    for found in _OPENING.finditer(turn):
        closing = (
            f"</{found['tag']}>" if found["tag"] else "</INSTRUCTIONS>" * bool(found["agents"])
        )
        if found.start() < position or closing in unclosed:
            continue
        end = len(turn) if found["files"] else turn.find(closing, found.end())
        if end < 0 and found.start():  # the user only speaks of such a tag
            unclosed.add(closing)
            continue
        kept.append(turn[position : found.start()])
        position = len(turn) if end < 0 else end + len(closing)
    return "".join([*kept, turn[position:]]).strip() if position else turn


def tells_of_interruption(turn: str) -> bool:
    return turn.lstrip().startswith(("[Request interrupted by user", "<turn_aborted>"))


def task_within(prompt: str) -> str:
    """The task that a harness put into its prompt; else the whole prompt."""
    if "\n" in prompt:
        for sign, place in _WRAPPINGS.items():
            found = sign in prompt and re.search(place, prompt, re.MULTILINE | re.DOTALL)
            if found and (task := found[1].strip()):
                return task
    return prompt
