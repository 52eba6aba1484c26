"""From a file of StableHLO or HLO to steps."""
