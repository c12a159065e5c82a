"""What games that are driven through a preloaded library share: the clock, the dice, the channel and the build."""
