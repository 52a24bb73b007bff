"""Views of annealing, the Boltzmann machine and the travelling salesman."""
