"""What tools do, learnt from all the runs of a bank."""
