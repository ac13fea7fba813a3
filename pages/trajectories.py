from legomem_core.ui.frame import header
from legomem_core.ui.trajectories.trajectories_page import trajectories_page

header("Trajectories", "What did the agents do? A trajectory is one recorded run.")
trajectories_page()
