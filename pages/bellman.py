from sim.server.page import mount_player

mount_player("bellman")
