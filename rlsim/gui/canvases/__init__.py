"""Where a subject is drawn and edited. Each kind has a module of its name that exports an `EDITOR`."""
