"""The home page has one view and no parameters."""

from sim.lessons.home.views import overview
from sim.runtime.lesson import Lesson

LESSON = Lesson(parse_parameters=lambda reader: None, views=[overview.VIEW])
