"""The XML of Aperio ImageScope and HALO."""
