from legomem_core.ui.connect.connect_page import connect_page
from legomem_core.ui.frame import header

header("Connect your agent", "How does your own agent use this bank?")
connect_page()
