"""The tabs under the canvas that follow a run: this update, the selected state and the moves so far."""
