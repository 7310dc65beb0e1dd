"""From English text to a query. No model runs here, and no photo is needed."""
