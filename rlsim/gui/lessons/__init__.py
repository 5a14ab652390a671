"""Opening and saving lessons, and putting their scenes on screen."""
