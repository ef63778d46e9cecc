"""Writing files safely, and the formats that are our own. Each of those has a version."""
