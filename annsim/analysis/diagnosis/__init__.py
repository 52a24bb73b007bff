"""What is wrong with a run, in words, and the changes that would fix it."""
