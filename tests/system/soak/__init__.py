"""Many callers on real consoles behind a bad line, with an oracle for every result and every key."""
