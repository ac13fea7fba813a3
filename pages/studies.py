"""Does it hold over many tasks?"""

from legomem_core.ui.frame import header
from legomem_core.ui.studies.studies_page import show_studies

header("Studies", "Does it hold over many tasks? Arms compared in pairs, with intervals.")
show_studies()
