"""The candidates method: fillers are voiced sounds that no recognised word explains."""
