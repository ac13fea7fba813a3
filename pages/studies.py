"""Does it hold over many tasks?"""

from legomem_core.ui.frame import header
from legomem_core.ui.studies.studies_page import show_studies

header(
    "Studies",
    "Does memory help? A study runs the same tasks in several arms: each is one way of giving "
    "memory, or none.",
)
show_studies()
