"""The records of customers."""

from typing import Annotated

from legomem_core.workbench.filters import MOST_RESULTS, between_texts, containing_all
from legomem_core.workbench.tables import CUSTOMERS, Row, State, require
from legomem_core.workbench.tools import App, Day, one_of, quoted

APP = App("customer_relationship_manager", "Finds, adds, changes and deletes customers in the CRM")
STATUSES = ("Qualified", "Won", "Lost", "Lead", "Proposal")
INTERESTS = ("Software", "Hardware", "Services", "Consulting", "Training")
FIELDS = CUSTOMERS.columns[1:]
Status = Annotated[str, one_of(STATUSES)]
Interest = Annotated[str, one_of(INTERESTS)]
_CHOICES = {"status": ("Status", STATUSES), "product_interest": ("Product interest", INTERESTS)}


@APP.reads
def search_customers(
    state: State,
    customer_name: str = "",
    customer_email: str = "",
    product_interest: Interest = "",
    status: Status = "",
    assigned_to_email: str = "",
    last_contact_date_min: Day = "",
    last_contact_date_max: Day = "",
    follow_up_by_min: Day = "",
    follow_up_by_max: Day = "",
) -> list[Row]:
    """The first 5 customers that match. Give at least one argument."""
    wanted = {
        "customer_name": customer_name,
        "customer_email": customer_email,
        "product_interest": product_interest,
        "status": status,
        "assigned_to_email": assigned_to_email,
    }
    contact = last_contact_date_min, last_contact_date_max
    follow_up = follow_up_by_min, follow_up_by_max
    refusal = "No search parameters provided. Please provide at least one parameter."
    require(refusal, any([*wanted.values(), *contact, *follow_up]))
    customers = containing_all(state[CUSTOMERS.name], wanted)
    customers = between_texts(customers, "last_contact_date", *contact)
    return between_texts(customers, "follow_up_by", *follow_up)[:MOST_RESULTS]


@APP.writes
def add_customer(
    state: State,
    customer_name: str,
    assigned_to_email: str,
    status: Status,
    customer_email: str = "",
    customer_phone: str = "",
    last_contact_date: Day = "",
    product_interest: Interest = "",
    notes: str = "",
    follow_up_by: Day = "",
) -> str:
    """Add a customer."""
    refusal = "Please provide all required fields: customer_name, assigned_to_email, status."
    require(refusal, customer_name, assigned_to_email, status)
    return CUSTOMERS.add(
        state,
        customer_name=customer_name,
        assigned_to_email=assigned_to_email,
        status=status,
        customer_email=customer_email,
        customer_phone=customer_phone,
        last_contact_date=last_contact_date,
        product_interest=product_interest,
        notes=notes,
        follow_up_by=follow_up_by,
    )


@APP.writes
def update_customer(
    state: State, customer_id: str, field: Annotated[str, one_of(FIELDS)], new_value: str
) -> str:
    """Change one field of a customer."""
    require("Customer ID, field, or new value not provided.", customer_id, field, new_value)
    if field in _CHOICES:
        label, values = _CHOICES[field]
        require(f"{label} not valid. Please choose from: {quoted(values)}", new_value in values)
    customer = CUSTOMERS.row(state, customer_id)
    require(f"Field not valid. Please choose from: {quoted(FIELDS)}", field in customer)
    return CUSTOMERS.update(state, customer_id, field, new_value)


@APP.writes
def delete_customer(state: State, customer_id: str) -> str:
    """Delete a customer."""
    return CUSTOMERS.delete(state, customer_id)
