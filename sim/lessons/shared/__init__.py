"""Parameter groups, results and widgets that several lessons use."""
