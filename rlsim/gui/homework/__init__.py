"""Making worksheets for the open world, and marking submissions."""
