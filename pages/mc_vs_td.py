from sim.server.page import mount_player

mount_player("mc_vs_td")
