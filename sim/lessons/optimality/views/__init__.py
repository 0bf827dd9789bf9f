"""The tabs that only this lesson has. The others are in `sim.lessons.shared.planning.views`."""
