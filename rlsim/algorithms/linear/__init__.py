"""Linear methods: the estimate is wᵀx, for features x. Each runs on finite and continuous worlds alike."""
