"""The gateway: an nginx between a solver and CVAT or Label Studio, which refuses short cuts and logs them."""
