"""Who trusts whom: the network, its generators, and how it changes."""

from abm.trust.network import TrustNetwork
from abm.trust.settings import TrustSettings

__all__ = ["TrustNetwork", "TrustSettings"]
