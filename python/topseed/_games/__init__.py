"""An adapter for each kind of Python game. They run in the workers."""
