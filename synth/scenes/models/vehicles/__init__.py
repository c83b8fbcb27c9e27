"""Cars, buses, trucks and bicycles. Each takes a colour for its material "paint"."""

from goldseed.synth.scenes.models.vehicles.bicycles import bicycle
from goldseed.synth.scenes.models.vehicles.buses import bus
from goldseed.synth.scenes.models.vehicles.cars import CAR_BODIES, car
from goldseed.synth.scenes.models.vehicles.trucks import CARGOES, truck

__all__ = ["CARGOES", "CAR_BODIES", "bicycle", "bus", "car", "truck"]
