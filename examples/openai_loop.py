"""A plain tool loop on the `openai` client. The lines that add memory are marked.

OPENAI_API_KEY=... python examples/openai_loop.py A-17
OPENAI_API_KEY=... legomem study examples/refunds.toml --workers 1
"""

import json
import os
import sys

from openai import OpenAI

from legomem_core import Bank, Suite, SuiteTask, check_call  # memory

MODEL = os.environ.get("OPENAI_MODEL", "gpt-4o-mini")
ROLE = "You work at a shop's help desk."
ORDERS = {
    "A-17": {"payment": "P-301", "total": 40, "refunded": 0},
    "B-52": {"payment": "P-418", "total": 15, "refunded": 0},
    "C-09": {"payment": "P-733", "total": 62, "refunded": 0},
}


def get_order(order):
    """Look up an order."""
    return json.dumps(ORDERS[order])


def refund(payment, amount):
    """Pay back an amount on a payment."""
    order = {order["payment"]: order for order in ORDERS.values()}[payment]
    order["refunded"] += amount
    return f"Paid back {amount}."


def described(function, **types):
    properties = {name: {"type": kind} for name, kind in types.items()}
    parameters = {"type": "object", "properties": properties, "required": list(types)}
    spec = {"name": function.__name__, "description": function.__doc__, "parameters": parameters}
    return {"type": "function", "function": spec}


FUNCTIONS = {"get_order": get_order, "refund": refund}
TOOLS = [described(get_order, order="string"), described(refund, payment="string", amount="number")]


def solve(task, recall):
    messages = [{"role": "system", "content": ROLE}, {"role": "user", "content": task}]
    client = OpenAI()
    for _ in range(10):
        messages[0]["content"] = f"{ROLE}\n\n{recall(messages)}".strip()  # memory
        response = client.chat.completions.create(model=MODEL, messages=messages, tools=TOOLS)
        reply = response.choices[0].message
        messages.append(reply)
        if not reply.tool_calls:
            break
        for call in reply.tool_calls:
            try:
                arguments = json.loads(call.function.arguments)
                refusal = check_call(messages, arguments)  # memory
                result = refusal or FUNCTIONS[call.function.name](**arguments)
            except (KeyError, TypeError, ValueError) as error:
                result = f"Error: {error!r}"
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return messages


def main(order="A-17"):
    task = f"Refund order {order} in full"
    bank = Bank.open(os.environ.get("LEGOMEM_BANK", "my-bank"))  # memory
    messages = solve(task, lambda so_far: bank.retrieve(so_far).prompt())  # memory
    run = bank.record(task, messages)  # memory
    print(bank.report(run.id, is_refunded(order)))  # memory


def is_refunded(order):
    return ORDERS[order]["refunded"] == ORDERS[order]["total"]


def agent(task, recall):
    """For a study. All runs share `ORDERS`, so run it with `--workers 1`."""
    ORDERS[task.id]["refunded"] = 0
    return solve(task.text, recall), is_refunded(task.id)


SUITE = Suite(
    [
        SuiteTask(
            order, f"Refund order {order} in full", split="train" if order == "A-17" else "test"
        )
        for order in ORDERS
    ]
)


if __name__ == "__main__":
    main(*sys.argv[1:])
