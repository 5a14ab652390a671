"""What the window adds for linear methods: typing features, and the switches of the deadly triad."""
