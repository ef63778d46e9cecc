"""From files to samples, and from an estimate to corrected pixels."""
