"""The lecture notation: one episode per line, such as A,0,B,1 or (s3, a1, 0, s2, …) or C1 C2 Sleep."""
