"""The plots and tables under the canvas. A view is registered by being defined in this package."""
