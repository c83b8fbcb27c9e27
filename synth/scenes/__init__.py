"""Pictures and video whose gold is measured on the geometry that is drawn.

Its modules:

    engine/solids, textures  blocks, columns, tubes and hulls; a canvas in metres; noise
    engine/builder           SceneBuilder: `put` adds a subject, `admit` adds it only if
                             it can be judged fairly, and `shapes` is the gold
    engine/render, light     sun, shadows, sky, haze, four samples a pixel, and grain
    models/                  vehicles, people, buildings, trees, groceries and signs
    traffic, sites           exact counts of road users on any Site, which says where
                             cameras and objects belong
    flat/outlines, painter   blobs, limbs and meanders; Layer paints within an outline
    pictures                 `album` makes a source from shots. A Shot is any function
                             that draws, with its shapes
"""

from goldseed.synth.scenes.flat.anatomy import organs
from goldseed.synth.scenes.flat.botany import leaves
from goldseed.synth.scenes.flat.metalwork import metal_parts, small_parts
from goldseed.synth.scenes.flat.microscopy import cells
from goldseed.synth.scenes.flat.paperwork import documents
from goldseed.synth.scenes.flat.satellite import lake
from goldseed.synth.scenes.flat.woodland import camera_traps
from goldseed.synth.scenes.motorway import highway
from goldseed.synth.scenes.outdoors import car_parks, drone_views, streets
from goldseed.synth.scenes.plaza import crowd, passers_by
from goldseed.synth.scenes.poses import figures, gym
from goldseed.synth.scenes.roads import city_blocks, edge_traffic, street_surfaces
from goldseed.synth.scenes.shop import packed_shelf, shelves
from goldseed.synth.scenes.stands import stadium
from goldseed.synth.scenes.still_life import bottle
from goldseed.synth.scenes.video import Video, crossing

__all__ = [
    "Video",
    "bottle",
    "camera_traps",
    "car_parks",
    "cells",
    "city_blocks",
    "crossing",
    "crowd",
    "documents",
    "drone_views",
    "edge_traffic",
    "figures",
    "gym",
    "highway",
    "lake",
    "leaves",
    "metal_parts",
    "organs",
    "packed_shelf",
    "passers_by",
    "shelves",
    "small_parts",
    "stadium",
    "street_surfaces",
    "streets",
]
