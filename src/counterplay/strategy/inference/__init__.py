"""One forecast, step by step: bounds on order times, the inputs, the network and the timings."""
