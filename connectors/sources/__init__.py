"""What every connector shares. A connector reads its service into `changes`; all the rest happens here."""
