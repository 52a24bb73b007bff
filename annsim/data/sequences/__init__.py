"""Tables whose rows follow in time: lags, time axes and simulated plants."""
