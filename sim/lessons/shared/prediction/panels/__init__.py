"""A run on a card. `card` draws it; each other module explains the updates of one `TargetKind`."""
