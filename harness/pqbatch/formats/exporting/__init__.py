"""Our code and our results, in the forms that other tools take."""
