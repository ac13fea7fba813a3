"""A plain tool loop on the `openai` client. The lines that add memory are marked.

OPENAI_API_KEY=... python examples/openai_loop.py A-17
"""

import json
import os
import sys

from openai import OpenAI

from legomem_core import Bank  # memory

MODEL = os.environ.get("OPENAI_MODEL", "gpt-4o-mini")
ROLE = "You work at a shop's help desk."
ORDERS = {
    "A-17": {"payment": "P-301", "total": 40, "refunded": 0},
    "B-52": {"payment": "P-418", "total": 15, "refunded": 0},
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


def solve(messages, bank):
    client = OpenAI()
    for _ in range(10):
        memory = bank.retrieve(messages).prompt()  # memory
        messages[0]["content"] = f"{ROLE}\n\n{memory}".strip()  # memory
        response = client.chat.completions.create(model=MODEL, messages=messages, tools=TOOLS)
        reply = response.choices[0].message
        messages.append(reply)
        if not reply.tool_calls:
            return
        for call in reply.tool_calls:
            try:
                result = FUNCTIONS[call.function.name](**json.loads(call.function.arguments))
            except (KeyError, TypeError, ValueError) as error:
                result = f"Error: {error!r}"
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


def main(order="A-17"):
    task = f"Refund order {order} in full"
    bank = Bank.open(os.environ.get("LEGOMEM_BANK", "my-bank"))  # memory
    messages = [
        {"role": "system", "content": ROLE},
        {"role": "user", "content": task},
    ]
    solve(messages, bank)
    run = bank.record(task, messages)  # memory
    worked = ORDERS[order]["refunded"] == ORDERS[order]["total"]
    print(bank.report(run.id, worked))  # memory


if __name__ == "__main__":
    main(*sys.argv[1:])
