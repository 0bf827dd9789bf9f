from sim.server.page import show

show("temporal_difference")
