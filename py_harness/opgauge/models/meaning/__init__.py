"""What each op of StableHLO and CHLO means."""
