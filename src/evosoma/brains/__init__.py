"""What evolves. A new brain is one file and one line in this table."""

from typing import Any

BRAINS: dict[str, Any] = {
    "recurrent": "evosoma.brains.designs:Recurrent",
    "simple": "evosoma.brains.designs:Simple",
    "small": "evosoma.brains.designs:Small",
    "same": "evosoma.brains.designs:Same",
    "spiking": "evosoma.brains.spiking:Spiking",
}
