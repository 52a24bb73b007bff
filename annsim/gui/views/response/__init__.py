"""Views of how a model's outputs depend on its inputs."""
