"""The pages of the window that stand beside the network: Data and Results."""
