"""The tool loop: what the model is offered, its rounds, and the answers to its calls."""
