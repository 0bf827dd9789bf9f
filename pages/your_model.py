from sim.server.page import show

show("your_model")
