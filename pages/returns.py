from sim.ui.page import show

show("returns")
