"""Pictures and video whose gold is measured on the geometry that is drawn."""

from goldseed.synth.scenes.outdoors import car_parks, drone_views, streets
from goldseed.synth.scenes.poses import gym
from goldseed.synth.scenes.shop import shelves
from goldseed.synth.scenes.video import Video, crossing

__all__ = ["Video", "car_parks", "crossing", "drone_views", "gym", "shelves", "streets"]
