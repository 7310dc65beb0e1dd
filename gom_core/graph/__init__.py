"""From a scene, a question and settings to a graph. Pure functions: no model runs here."""
