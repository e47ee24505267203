"""The catalogue of methods, and tuning, comparing, sweeping and planning with them."""
