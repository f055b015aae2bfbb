"""Standard games: Littman's soccer, and OpenSpiel's simultaneous-move games. See docs/games.md."""

from nashcheck.games.littman import soccer
from nashcheck.games.names import load
from nashcheck.games.sparse import sample_model
from nashcheck.games.spiel import open_spiel
from nashcheck.games.standard import StandardGame

__all__ = ["StandardGame", "load", "open_spiel", "sample_model", "soccer"]
