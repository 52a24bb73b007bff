"""Readers of MATLAB's .mat files and of matrices typed in its syntax."""
