from sim.server.page import mount_player

mount_player("certainty_equivalence")
