"""Pictures: making one fit for a model, and recognising its words."""
