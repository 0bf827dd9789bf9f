from sim.server.page import show

show("bias_variance")
