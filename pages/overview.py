from legomem_core.ui.frame import header
from legomem_core.ui.overview.overview_page import overview_page

header("Overview", "What is in this bank, what needs you, and does it help?")
overview_page()
