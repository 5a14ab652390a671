"""Opening what a user brings: maps, tables, arrays, Gymnasium environments and exported policies."""
