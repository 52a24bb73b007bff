"""Views of the genetic algorithm and the particle swarm."""
