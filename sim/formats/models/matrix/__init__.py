"""The transition matrix format, labeled or unlabeled, with an optional reward column."""
