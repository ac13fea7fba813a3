"""A tiny clone of WorkBench, whose rows are model-written."""

import csv

from legomem_core.team import script

TABLES = {
    "raw/email_addresses.csv": "ines.roth@mill.test\nomar.roth@mill.test\n",
    "processed/calendar_events.csv": """event_id,event_name,participant_email,event_start,duration
00000007,Kiln check,ines.roth@mill.test,2023-12-01 09:00:00,30
00000002,Glaze (blue,omar.roth@mill.test,2023-12-01 14:00:00,60
00000003,Kiln repair,omar.roth@mill.test,2023-12-04 10:00:00,30
""",
    "processed/emails.csv": "email_id,inbox/outbox,sender/recipient,subject,sent_datetime,body\n"
    + "".join(
        f"0000000{n},inbox,ines.roth@mill.test,Batch {n},2023-11-2{n} 12:00:00,Clay\\nis dry\n"
        for n in range(1, 8)
    ),
    "processed/project_tasks.csv": """task_id,task_name,assigned_to_email,list_name,due_date,board
00000004,Draw a jug,ines.roth@mill.test,Backlog,2023-12-05,Design
00000005,Price the jug,omar.roth@mill.test,In Review,2023-12-06,Back end
""",
    "processed/customer_relationship_manager_data.csv": "customer_id,assigned_to_email,"
    "customer_name,customer_email,customer_phone,last_contact_date,product_interest,status,"
    """follow_up_by,notes
00000001,ines.roth@mill.test,Pia Lund,pia@cafe.test,,2023-11-10,Training,Lead,2023-12-10,
00000002,omar.roth@mill.test,Tom Lund,tom@inn.test,555,2023-11-20,Hardware,Won,,Likes mugs
""",
    "processed/analytics_data.csv": "date_of_visit,visitor_id,page_views,"
    """session_duration_seconds,traffic_source,user_engaged
2023-11-02,11,3,9,direct,False
2023-11-01,12,1,10,referral,True
2023-11-01,11,2,5,direct,True
""",
}
CANCEL = 'calendar.delete_event.func(event_id="00000007")'
SEND = 'email.send_email.func(recipient="omar.roth@mill.test", subject="Mugs", body="Two\\nmore")'
WIN = (
    "customer_relationship_manager.add_customer.func("
    'customer_name="Al", assigned_to_email="ines.roth@mill.test", status="Won")'
)
TASKS = {
    # Two templates, whose rows take turns.
    "calendar": [
        row
        for n in range(10)
        for row in ((f"Drop the kiln check, {n}", [CANCEL], "Drop"), (f"Wait, {n}", [], "Wait"))
    ],
    "customer_relationship_manager": [("Add Al as won", [WIN], "Add")],
    "multi_domain": [("Drop it and tell Omar", [CANCEL, SEND], "Drop and tell")],
}


def write_csv(file, rows):
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(rows)


def write_tasks(folder, domain, rows):
    file = folder / f"data/processed/queries_and_answers/{domain}_queries_and_answers.csv"
    write_csv(file, [("query", "answer", "base_template"), *rows])


def write_clone(folder):
    for name, text in TABLES.items():
        file = folder / "data" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, "utf-8")
    for domain, rows in TASKS.items():
        write_tasks(folder, domain, rows)
    return folder


def call(world, tool, **arguments):
    return world.call(tool.partition(".")[0], tool, arguments)


STUDY = """arms = ["none"]
[tasks]
suite = "workbench"
ids = ["calendar/18", "calendar/19"]
"""


def canceller(body):
    """A scripted team that drops the kiln check, whatever it is asked."""
    system, _, *later = (message["content"] for message in body["messages"])
    if system.startswith("You lead"):
        turns = [script.plan(["calendar: Delete it"]), script.delegate("calendar", "Delete it")]
        return [*turns, script.answer("Gone")][len(later) // 2]
    if later:
        return script.report("Gone")
    return script.call("calendar.delete_event", {"event_id": "00000007"})
