"""From a graph to a picture (Algorithm 4). Lengths here are pixels of a photo with a long side of 640."""
