from sim.server.page import show

show("tours")
