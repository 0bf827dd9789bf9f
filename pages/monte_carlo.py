from sim.server.page import show

show("monte_carlo")
