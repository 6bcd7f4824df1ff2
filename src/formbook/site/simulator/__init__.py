"""The data and the script of the simulator that the what-if page runs in the browser."""
