from sim.ui.page import show

show("batch")
