"""Users' code: how it is named, loaded and kept from harming a run."""
