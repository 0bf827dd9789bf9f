"""From a link to frames: parameters, the lesson interface, the frame renderer and request decoding."""
