"""Line charts of learning curves, comparisons and returns."""
