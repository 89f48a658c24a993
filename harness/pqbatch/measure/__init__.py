"""From a request to samples: the plan, the budget, and paired slices in fresh processes."""
