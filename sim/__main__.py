"""`python -m sim` is the `bellmanlab` command."""

from sim.cli import main

raise SystemExit(main())
