from sim.server.page import show

show("markov_chain")
