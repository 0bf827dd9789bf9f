"""A lazy `GraphOverlay.click_attributes`, since the graph of a large model draws few of its elements."""

from collections.abc import Callable, Iterator, Mapping

from sim.mdp import Model
from sim.rendering.markup import AttributeValue

type Attributes = Mapping[str, AttributeValue]
type AttributeFactory = Callable[[Model, int], Attributes | None]


class ClickMap(Mapping[str, Attributes]):
    """Calls a factory with a state's or a transition's index on first use. None means not clickable."""

    def __init__(
        self,
        model: Model,
        create_state_attributes: AttributeFactory,
        create_transition_attributes: AttributeFactory | None = None,
    ) -> None:
        self._model = model
        self._factories = {"s": create_state_attributes, "r": create_transition_attributes}
        self._attributes: dict[str, Attributes | None] = {}

    def __getitem__(self, link_key: str) -> Attributes:
        if link_key not in self._attributes:
            factory = self._factories.get(link_key[0])
            self._attributes[link_key] = factory(self._model, int(link_key[1:])) if factory else None
        if (attributes := self._attributes[link_key]) is None:
            raise KeyError(link_key)
        return attributes

    def __iter__(self) -> Iterator[str]:
        counts = {"s": len(self._model.states), "r": len(self._model.state_indices)}
        link_keys = (f"{prefix}{index}" for prefix, count in counts.items() for index in range(count))
        return (link_key for link_key in link_keys if link_key in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        """Avoids `__len__`, which creates every entry."""
        return True
