"""The episodes that a lesson shows: their sources, link parameters, editor and timeline."""
