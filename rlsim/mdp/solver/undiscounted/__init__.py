"""γ = 1, where episodes need not end and values may be infinite. Start reading at `total_reward`."""
