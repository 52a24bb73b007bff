"""Table widgets, and the Qt model behind them."""
