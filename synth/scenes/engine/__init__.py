"""A small 3D renderer, and the builder that measures what it will show.

Lengths are metres and angles degrees. In the world z is up and the ground is z = 0. A model faces along
its own x, has its left along y, and stands on z = 0.
"""
