"""Ways to host the loop: in asyncio, in a frame loop of your own, and on a real network."""

from .in_asyncio import from_asyncio, from_trio, run_in_asyncio
from .messages import carry_messages
from .network import RealNetwork
from .stepper import Stepper

__all__ = [
    "RealNetwork",
    "Stepper",
    "carry_messages",
    "from_asyncio",
    "from_trio",
    "run_in_asyncio",
]
